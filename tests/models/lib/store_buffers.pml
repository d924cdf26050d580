/* Memory for two threads, 0 and 1, each of which calls itself `me`. A thread's plain stores wait in
 * a buffer of its own until they drain by themselves or a fence drains them. */
byte memory[ADDRESSES];
chan buffer[2] = [3] of { byte, byte };

/* A thread sees its own newest store, even one that is still in its buffer. */
byte buffered[2 * ADDRESSES], newest[2 * ADDRESSES];
#define OWN(thread, address) (address + ADDRESSES * thread)
#define LOAD(address) \
  (buffered[OWN(me, address)] -> newest[OWN(me, address)] : memory[address])

#define store(address, value) \
  atomic { \
    buffer[me] ! address, (value); \
    buffered[OWN(me, address)]++; \
    newest[OWN(me, address)] = (value) \
  }

inline fence(thread) { empty(buffer[thread]) }

inline store_and_fence(address, value) {
  store(address, value);
  fence(me)
}

active proctype drain() {
  byte thread, address, value;
end:
  do
  :: atomic {
       if
       :: buffer[0] ? address, value -> thread = 0
       :: buffer[1] ? address, value -> thread = 1
       fi;
       memory[address] = value;
       buffered[OWN(thread, address)]--;
       newest[OWN(thread, address)] = (buffered[OWN(thread, address)] -> newest[OWN(thread, address)] : 0);
       thread = 0; address = 0; value = 0
     }
  od
}
