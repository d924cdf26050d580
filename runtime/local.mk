# libwake, which generated code calls.

lib_LTLIBRARIES += libwake.la
libwake_la_CPPFLAGS = $(AM_CPPFLAGS) -DXXH_INLINE_ALL \
  $(LIBEVENT_CFLAGS) $(JSON_C_CFLAGS) $(XXHASH_CFLAGS)
libwake_la_CFLAGS = $(AM_CFLAGS) -pthread -fvisibility=hidden
libwake_la_LDFLAGS = -version-info $(WAKE_ABI):0:0 -no-undefined
libwake_la_LIBADD = $(LIBEVENT_LIBS) $(JSON_C_LIBS) -lm -lpthread

# The engine.
libwake_la_SOURCES = \
  runtime/alarm.c \
  runtime/arena.c \
  runtime/build.c \
  runtime/calls.c \
  runtime/connect.c \
  runtime/counts.c \
  runtime/door.c \
  runtime/door.h \
  runtime/engine.h \
  runtime/format.c \
  runtime/gate.c \
  runtime/graph.c \
  runtime/hold.c \
  runtime/inline.c \
  runtime/key_table.c \
  runtime/keyed.c \
  runtime/lane.c \
  runtime/link.h \
  runtime/linux.c \
  runtime/loop.c \
  runtime/marker.c \
  runtime/marker.h \
  runtime/marker_route.c \
  runtime/newlines.h \
  runtime/node.c \
  runtime/order.c \
  runtime/payload.c \
  runtime/poller.c \
  runtime/pool.c \
  runtime/port.c \
  runtime/quota.c \
  runtime/quota.h \
  runtime/reader.c \
  runtime/sender.c \
  runtime/simulate.c \
  runtime/slab.c \
  runtime/sleep.c \
  runtime/start.c \
  runtime/stop.c \
  runtime/suspend.c \
  runtime/sync.c \
  runtime/sync.h \
  runtime/system.h \
  runtime/utf8.c \
  runtime/utf8.h \
  runtime/thread.c \
  runtime/thread.h \
  runtime/timers.c \
  runtime/timers.h \
  runtime/version.c \
  runtime/watch.c \
  runtime/worker.c

wakeincludedir = $(includedir)/wake
include_HEADERS = runtime/include/wake.h runtime/include/wake_gen.h
nodist_wakeinclude_HEADERS = runtime/include/wake/version.h
wakeinclude_HEADERS = \
  runtime/include/wake/base.h \
  runtime/include/wake/borrow.h \
  runtime/include/wake/calls.h \
  runtime/include/wake/keys.h \
  runtime/include/wake/lane.h \
  runtime/include/wake/marker.h \
  runtime/include/wake/node.h \
  runtime/include/wake/port.h \
  runtime/include/wake/program.h \
  runtime/include/wake/tables.h

# The main() of generated programs.
libwake_la_SOURCES += \
  runtime/main/command.c \
  runtime/main/command.h \
  runtime/main/config.c \
  runtime/main/config_print.c \
  runtime/main/help.c \
  runtime/main/main.c \
  runtime/main/options.c \
  runtime/main/signals.c \
  runtime/main/signals.h \
  runtime/main/value.c \
  runtime/main/value.h
