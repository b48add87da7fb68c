/* What a build is asked for, and the tools that it has. */
#pragma once

#include "source/preprocess/host_compiler.h"

typedef struct build_settings {
    host_compiler compiler;
    char toolkit[PATH_MAX];           /* our own, with include/ and lib64/ */
    string_list preprocessor_options; /* -D, -I and their like */
    string_list system_folders;       /* of -isystem, whose files may have device code too */
    string_list host_options;         /* -O, -g and those of -Xcompiler */
    string_list dependency_options;   /* -MD and its like */
    string_list link_options;
    int standard;     /* as in 17; 0 if none is asked for */
    int architecture; /* the same, as in 80 */
    bool is_checked;
    bool watches_host; /* in every file, since one has memory that both sides use */
    bool counts_work;  /* see module_work.h */
    bool is_relocatable;
    bool is_unfused;
} build_settings;

/* Finds the toolkit, and the compiler unless its path is set. */
ww_status settings_find_tools(build_settings *settings);
void settings_free(build_settings *settings);

/* Folders of NVIDIA's toolkit are left out, so that none of its files is ever used. */
void settings_add_include_folder(build_settings *settings, const char *folder, bool is_system);
void settings_add_library_folder(build_settings *settings, const char *folder);
void settings_add_library(build_settings *settings, const char *name);

/* The language and its standard, for CUDA source. */
void settings_add_cuda_language(const build_settings *settings, string_list *arguments);
/* For any source. */
void settings_add_preprocessing(const build_settings *settings, string_list *arguments);
void settings_add_host_options(const build_settings *settings, string_list *arguments);

/* What gives memory that both host code and kernels can use. */
#define SHARING_WORDS "cudaMallocHost cudaHostAlloc cudaMallocManaged cudaHostRegister __managed__"

/* For host code that tells the checker of each access. */
void settings_add_host_hooks(const build_settings *settings, string_list *arguments);

/* Runs a tool. Its log is appended to `warnings`, which may be NULL, or on failure is the message,
 * after "SUBJECT does not VERB". */
ww_status run_tool(const string_list *arguments, const char *subject, const char *verb,
                   text *warnings);
