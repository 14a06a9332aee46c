#include "io/deck_writer.h"

#include "io/keywords.h"

void deck_put(YamlWriter *writer, const Problem *problem) {
  DeckValues values = deck_values_of(problem);
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    put_word(writer, setting->name, keyword_value(setting, &values).text);

  begin_list(writer, "states");
  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    begin_row(writer, NULL);
    put_integer(writer, "state", state->number);
    for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++)
      if (state_uses(state, setting))
        put_word(writer, setting->name, keyword_value(setting, state).text);
    end_mapping(writer);
  }
  end_list(writer);
}

char *deck_as_yaml(const Problem *problem) {
  YamlWriter *writer = writer_open();
  deck_put(writer, problem);
  return writer_close(writer);
}

void deck_print(FILE *stream, const Problem *problem) {
  fputs("*tea\n", stream);
  for (int n = 0; n < problem->state_count; n++) {
    const State *state = &problem->states[n];
    fprintf(stream, "state %d", state->number);
    for (const Keyword *setting = STATE_KEYWORDS; keyword_is_setting(setting); setting++)
      if (state_uses(state, setting))
        fprintf(stream, " %s=%s", setting->name, keyword_value(setting, state).text);
    fputc('\n', stream);
  }
  DeckValues values = deck_values_of(problem);
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    fprintf(stream, "%s=%s\n", setting->name, keyword_value(setting, &values).text);
  fputs("*endtea\n", stream);
}
