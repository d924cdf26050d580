# Events as bytes: the codecs and the journal.

wakeinclude_HEADERS += \
  runtime/include/wake/buffer.h \
  runtime/include/wake/codec.h \
  runtime/include/wake/schema.h

wakecodecincludedir = $(wakeincludedir)/codec
wakecodecinclude_HEADERS = \
  runtime/include/wake/codec/fault.h \
  runtime/include/wake/codec/field.h \
  runtime/include/wake/codec/proto.h \
  runtime/include/wake/codec/proto_read.h \
  runtime/include/wake/codec/proto_write.h \
  runtime/include/wake/codec/record_write.h

libwake_la_SOURCES += \
  runtime/codec/buffer.c \
  runtime/codec/decimal.h \
  runtime/codec/decimal_read.c \
  runtime/codec/decimal_write.c \
  runtime/codec/describe.c \
  runtime/codec/fault.c \
  runtime/codec/journal.c \
  runtime/codec/journal_file.c \
  runtime/codec/journal_file.h \
  runtime/codec/json_read.c \
  runtime/codec/json_text.c \
  runtime/codec/json_text.h \
  runtime/codec/json_write.c \
  runtime/codec/proto_read.c \
  runtime/codec/proto_write.c \
  runtime/codec/record.c \
  runtime/codec/record.h \
  runtime/codec/replay.c
