#include "drivers/client.h"

#include "io/deck/keywords.h"
#include "physics/schedule.h"
#include "src/base/memory.h"

static void destroy(void *client) { tealeaf_destroy(((Client *)client)->run); }

Client *client_create(Context *context, const Options *options, const Problem *problem) {
  Client *client = allocate(context, 1, sizeof *client);
  *client = (Client){context, tealeaf_create(context->ranks.comm)};
  on_release(client, destroy);
  client_check(client, tealeaf_set(client->run, "flags", "true"));
  for (int n = 0; n < options->choice_count; n++)
    client_check(client,
                 tealeaf_set(client->run, options->choices[n].option, options->choices[n].value));
  if (!problem)
    return client;
  DeckValues values = deck_values_of(problem);
  if (schedule_shortens(problem)) /* which the library cannot tell without the states */
    values.problem.last_step = LAST_STEP_SHORT;
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    if (keyword_is_written(setting, &values))
      client_check(client,
                   tealeaf_set(client->run, setting->name, keyword_value(setting, &values).text));
  return client;
}

void client_check(const Client *client, TealeafStatus status) {
  bool is_warning;
  for (const char *message; (message = tealeaf_next_notice(client->run, &is_warning));)
    (is_warning ? warn : note)(client->context, "%s", message);
  if (status != TEALEAF_OK)
    fail(client->context, status, "%s", tealeaf_error(client->run));
}

Problem client_settings(const Client *client, const Problem *problem) {
  DeckValues values = deck_values_of(problem);
  for (const Keyword *setting = DECK_KEYWORDS; keyword_is_setting(setting); setting++)
    keyword_store(setting, &values, (Place){client->context, "the library", 0}, setting->name,
                  tealeaf_get(client->run, setting->name));
  return values.problem;
}
