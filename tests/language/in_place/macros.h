/* A macro that wakec cannot see, and that names a variable of the body. */
#define ID_OF_BLOCK (block.id)
