# libwake-net, which the handlers of wake/net.wake call.

if HAVE_NET
lib_LTLIBRARIES += libwake-net.la
dist_stdlibwake_DATA += stdlib/wake/net.wake
wakeinclude_HEADERS += runtime/include/wake/net.h
wakeinclude_HEADERS += runtime/include/wake/net_unread.h
wakestdinclude_HEADERS += runtime/include/wake/std/connections.h
endif

libwake_net_la_CPPFLAGS = $(AM_CPPFLAGS) -DXXH_INLINE_ALL $(NET_CFLAGS) $(XXHASH_CFLAGS)
libwake_net_la_CFLAGS = $(AM_CFLAGS) -pthread -fvisibility=hidden
libwake_net_la_LDFLAGS = -version-info $(WAKE_ABI):0:0 -no-undefined
libwake_net_la_LIBADD = libwake.la $(NET_LIBS) -lpthread

# Sockets and TLS.
libwake_net_la_SOURCES = \
  runtime/net/address.c \
  runtime/net/bind.c \
  runtime/net/buffer.c \
  runtime/net/datagram.c \
  runtime/net/dial.c \
  runtime/net/lookup.c \
  runtime/net/stream.c \
  runtime/net/tls.c \
  runtime/net/tls_context.c \
  runtime/net/transport.h \
  runtime/net/url.c

# Listen, Connect and Send.
libwake_net_la_SOURCES += \
  runtime/net/agent.c \
  runtime/net/codecs.c \
  runtime/net/connect.c \
  runtime/net/connection.c \
  runtime/net/connection.h \
  runtime/net/deadline.c \
  runtime/net/frames.c \
  runtime/net/hub.c \
  runtime/net/keeper.c \
  runtime/net/listen.c \
  runtime/net/peers.c \
  runtime/net/send.c \
  runtime/net/unread.c \
  runtime/net/writer.c
