/* The names that C, C++ and the C library have already taken, and C's arithmetic types. */
#ifndef WAKEC_CNAMES_H
#define WAKEC_CNAMES_H

#include <stdbool.h>

bool is_c_keyword(const char *name);
bool is_c_type_word(const char *name); /* void, int, unsigned and the like */
/* Whether type words go together: not so in "short double". Any other name passes. */
bool c_type_words_agree(const char *spelling);
bool is_cxx_keyword(const char *name); /* and not one of C's */

/* A macro without parameters, which would replace the name wherever it stood. */
bool is_c_macro(const char *name);

/* A function, variable or type of the C library, which a new one at file scope would clash with. */
bool is_libc_name(const char *name);

typedef enum { ARITHMETIC_NONE, ARITHMETIC_BOOL, ARITHMETIC_INTEGER, ARITHMETIC_FLOAT } Arithmetic;

typedef struct {
  Arithmetic kind;
  int bits;                    /* of an integer, at most */
  bool is_signed, is_unsigned; /* neither, for char */
} CArithmetic;

/* ARITHMETIC_NONE if the name of the type does not tell, as with a user's typedef. */
CArithmetic c_arithmetic(const char *spelling);

#endif
