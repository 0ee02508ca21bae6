#include "cli/machine_code.h"

#include "base/memory.h"
#include "query/names.h"
#include "symbols/disassemble.h"

#include <string.h>

// A recording of a whole system, made elsewhere, lacks hundreds of files.
enum { FAULTS_NAMED = 3 };

MachineCode machine_code_of(Reading *reading) {
  return (MachineCode){.view = &reading->view,
                       .executable = reading->executable,
                       .recorded_s = reading->source_files.recorded_s,
                       .sharing = reading->source_files.sharing};
}

static void index_code(MachineCode *machine) {
  const Profile *profile = &machine->view->profile;
  uint32_t *functions = arena_new(&machine->arena, profile->code.count, sizeof *functions);
  for (size_t i = 0; i < profile->code.count; i++)
    functions[i] = profile->code.items[i].function;
  machine->code =
      buckets_new(&machine->arena, functions, profile->code.count, profile->functions.count);
  machine->files = arena_new(&machine->arena, profile->objects.count, sizeof *machine->files);
  machine->was_tried = arena_new(&machine->arena, profile->objects.count, sizeof(bool));
}

static bool is_executable_for(const MachineCode *machine, const Object *object) {
  Str name = name_of_path(profile_string(&machine->view->profile, object->path));
  return machine->executable && (object->flags & OBJECT_IS_PROGRAM || !name.size ||
                                 str_equal(name, name_of_path(str_from(machine->executable))));
}

// Returns why the file's code would be the wrong code, or null.
static const char *find_fault(const MachineCode *machine, const Object *object,
                              const ElfFile *file) {
  if (!file && str_starts_with(profile_string(&machine->view->profile, object->path), STR("[")))
    return "is not a file";
  if (!file || (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN))
    return "cannot be read as a program; --exe says where it is";
  if (file->header.e_machine != EM_X86_64)
    return "is not for x86-64";
  if (object->build_id &&
      strcmp(profile_string(&machine->view->profile, object->build_id).data, file->build_id))
    return "is not the build that was profiled";
  return NULL;
}

static void warn_of_fault(MachineCode *machine, const char *path, const char *fault) {
  if (++machine->fault_count <= FAULTS_NAMED)
    view_warn(machine->view, "no machine code: %s %s", path, fault);
  else if (machine->fault_count == FAULTS_NAMED + 1)
    view_warn(machine->view, "no machine code for further files either");
}

static ElfFile *open_object(MachineCode *machine, const Object *object) {
  Str recorded_path = profile_string(&machine->view->profile, object->path);
  if (!recorded_path.size && !machine->executable) {
    warn_of_fault(machine, "the profile", "does not name its program; --exe says where it is");
    return NULL;
  }
  if (machine->wants_only_files && str_starts_with(recorded_path, STR("[")))
    return NULL;
  const char *path = is_executable_for(machine, object) ? machine->executable : recorded_path.data;
  ElfFile *file = elf_file_try(path);
  const char *fault = find_fault(machine, object, file);
  if (!fault && path != machine->executable && machine->sharing) {
    AUTO_FREE char *admitted = sharing_admit(machine->sharing, SHARED_PROGRAM, path);
    fault = admitted ? NULL : "was left out";
  }
  if (fault) {
    warn_of_fault(machine, path, fault);
    if (file)
      elf_file_close(file);
    return NULL;
  }
  if (!object->build_id && machine->recorded_s && file->status.st_mtime > machine->recorded_s)
    view_warn(machine->view, "%s is newer than the profile, so its code may not match", path);
  return file;
}

static Str bytes_from_file(MachineCode *machine, ObjectId object, uint64_t address) {
  if (!machine->was_tried[object]) {
    machine->was_tried[object] = true;
    machine->files[object] = open_object(machine, &machine->view->profile.objects.items[object]);
  }
  return machine->files[object] ? elf_file_bytes(machine->files[object], address) : (Str){0};
}

Str machine_code_bytes(MachineCode *machine, FunctionId function, uint64_t address) {
  const Profile *profile = &machine->view->profile;
  if (!machine->files)
    index_code(machine);
  if (!buckets_size(&machine->code, function) ||
      !disassemble_supports(profile_string(profile, profile->architecture)))
    return bytes_from_file(machine, profile->functions.items[function].object, address);
  BUCKET_EACH (index, &machine->code, function) {
    const Code *code = &profile->code.items[*index];
    uint64_t offset = address - code->address;
    if (address >= code->address && offset < code->bytes.size)
      return (Str){code->bytes.data + offset, code->bytes.size - offset};
  }
  return (Str){0};
}

bool machine_code_decode(void *context, FunctionId function, uint64_t address, Decoded *decoded) {
  MachineCode *machine = context;
  Code code = {.bytes = machine_code_bytes(machine, function, address), .address = address};
  Disassembly result;
  if (!disassemble_instruction(&code, address, &result))
    return false;
  *decoded = (Decoded){
      .text = str_copy(&machine->arena, str_from(result.text)),
      .size = result.size,
      .branch_target = result.target_kind == TARGET_BRANCH ? result.target : 0,
  };
  return true;
}

void machine_code_free(MachineCode *machine) {
  for (ObjectId id = 0; machine->files && id < machine->view->profile.objects.count; id++)
    if (machine->files[id])
      elf_file_close(machine->files[id]);
  arena_free(&machine->arena);
}
