#include "record/heap/translation.h"

#include "record/count/server.h"
#include "record/count/translator.h"

#include <glib.h>

struct Translation {
  Settings settings;
  Recording recording;
  Server *server;
};

static void discard(Translation *translation) {
  Objects *objects = translation->recording.objects;
  recording_abandon(&translation->recording);
  objects_free(objects);
  g_free(translation);
}

Translation *translation_start(HeapSession *session, Error *error) {
  g_autofree char *path = translator_find(error);
  if (!path)
    return NULL;
  Translation *translation = g_new0(Translation, 1);
  translation->settings =
      (Settings){.tells_heap = true, .heap_session = session->preloading.session_id};
  translation->recording = recording_new(&translation->settings, objects_new(NULL));
  translation->server = server_start(path, &translation->recording, error);
  if (!translation->server) {
    discard(translation);
    return NULL;
  }
  session->translator.session_id = server_session_id(translation->server);
  g_strlcpy(session->translator.path, path, sizeof session->translator.path);
  return translation;
}

bool translation_can_see(const char *program) {
  Elf64_Ehdr header;
  Error ignored;
  long fd = preloading_open_program(program, &header);
  g_autofree char *link = g_strdup_printf("/proc/self/fd/%ld", fd);
  g_autofree char *path = g_file_read_link(link, NULL);
  Binary *binary = fd < 0 ? NULL : binary_open((int)fd, path ?: program, &ignored);
  if (!binary)
    return true;
  bool can_see =
      elf_file_segment(binary_file(binary), PT_INTERP) || data_symbols_name_allocator(binary);
  binary_close(binary);
  return can_see;
}

int translation_finish(Translation *translation, pid_t first_process, Profile *profile,
                       Error *error) {
  int failure = server_finish(translation->server, first_process, error);
  const Profile *counts = translation->recording.tally.profile;
  VEC_EACH (warning, &counts->warnings)
    if (profile)
      profile_warn(profile, "%s", profile_string(counts, *warning).data);
  discard(translation);
  return failure;
}
