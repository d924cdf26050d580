# NATS and JetStream, in libwake-net.

if HAVE_NET
dist_stdlibwake_DATA += stdlib/wake/nats.wake
wakestdinclude_HEADERS += runtime/include/wake/std/nats.h
endif

libwake_net_la_SOURCES += \
  runtime/net/nats/connection.c \
  runtime/net/nats/consume.c \
  runtime/net/nats/consumer.h \
  runtime/net/nats/credentials.c \
  runtime/net/nats/dial.c \
  runtime/net/nats/fetch.c \
  runtime/net/nats/format.c \
  runtime/net/nats/inbox.c \
  runtime/net/nats/inbox.h \
  runtime/net/nats/keeper.c \
  runtime/net/nats/library.c \
  runtime/net/nats/link.c \
  runtime/net/nats/link.h \
  runtime/net/nats/names.c \
  runtime/net/nats/partition.c \
  runtime/net/nats/publish.c \
  runtime/net/nats/publish_core.c \
  runtime/net/nats/publish_stream.c \
  runtime/net/nats/publisher.h \
  runtime/net/nats/reject.c \
  runtime/net/nats/share.c \
  runtime/net/nats/stream.c \
  runtime/net/nats/subscribe.c
