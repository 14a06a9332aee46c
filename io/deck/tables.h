/* A deck's tables, from its own lines or from CSV files, and the numbers that follow them. */
#ifndef TEALEAF_IO_DECK_TABLES_H
#define TEALEAF_IO_DECK_TABLES_H

#include "io/deck/input_text.h"
#include "physics/table.h"

enum { MOST_TABLES = 1000, MOST_POINTS = 250000 };

/* Starts as zeros. */
typedef struct {
  Table *of;
  Place *places;
  int count, place_count;
  int points; /* in all */
} Tables;

/* The other three fill the table that was begun last. A file's path is relative to the deck's
 * folder, and reading it is collective. */
void tables_begin(Tables *tables, Place place, const char *name);
void tables_add_point(Tables *tables, Place place, const char *at, const char *value);
void tables_read_file(Tables *tables, Place place, const char *path);
void tables_end(Tables *tables);

/* A number, or @NAME. Until it is resolved, its table has only that name. */
Property property_read(Place place, const char *what, const char *word);

/* As property_read() would read it. */
Digits property_words(Property property);

/* What a property's values may be, and what its table runs over. */
typedef struct {
  TealeafRange range;
  const char *words; /* such as "0 or more" */
  bool is_in_time;
} PropertyRule;

/* Finds the property's table, if it has one. It fails the run if there is none, or if any value
 * breaks the rule. */
void property_resolve(Property *property, Tables *tables, Place place, const char *what,
                      PropertyRule rule);

#endif
