/* From a site in the host code to its line, and to the words of the call that is there. */
#include "program/check/host_places.h"

#include "source/comments.h"
#include "source/spaces.h"

enum { LARGEST_FILE_BYTES = 1 << 30 };

static void place_by_frames(host_places *known)
{
    const program_log *log = known->log;
    size_t count = log->site_count + 1;
    uint32_t *codes = calloc(count * SITE_FRAMES, sizeof *codes);
    size_t code_count = 0;
    for (size_t i = 0; codes && i < count * SITE_FRAMES; i++)
        if (log->sites[i / SITE_FRAMES].frames[i % SITE_FRAMES])
            codes[code_count++] = log->sites[i / SITE_FRAMES].frames[i % SITE_FRAMES];
    code_place *lines = calloc(code_count + 1, sizeof *lines);
    text executable = {0};
    if (codes && lines && file_read(log->executable, LARGEST_FILE_BYTES, &executable) == WW_OK) {
        source_lines_find(text_span(&executable), codes, code_count, lines);
        for (size_t i = 0, next = 0; i < count * SITE_FRAMES; i++) {
            uint32_t site = (uint32_t)(i / SITE_FRAMES);
            if (!log->sites[site].frames[i % SITE_FRAMES])
                continue;
            host_frame frame = {site, codes[next], lines[next]};
            next++;
            if (frame.place.line == 0 || LIST_PUSH(&known->frames, frame) != WW_OK ||
                known->codes[site])
                continue;
            known->places[site] = frame.place;
            known->codes[site] = frame.code;
        }
    }
    text_free(&executable);
    free(lines);
    free(codes);
}

const code_place *host_places_at(host_places *known, uint32_t site)
{
    static const code_place unknown;
    const program_log *log = known->log;
    if (!known->codes && (known->codes = calloc(log->site_count + 1, sizeof *known->codes)) &&
        (known->places = calloc(log->site_count + 1, sizeof *known->places)))
        place_by_frames(known);
    if (!known->places || site > log->site_count)
        return &unknown;
    code_place *place = &known->places[site];
    if (log->sites[site].line > 0) {
        place->line = log->sites[site].line;
        FORMAT(place->path, "%s", log->sites[site].file);
        FORMAT(place->file, "%s", basename(log->sites[site].file));
    }
    return place;
}

place_words place_words_of(const code_place *place, const code_place *beside)
{
    place_words words = {"elsewhere"};
    if (place->line > 0 && string_equal(place->file, beside->file))
        FORMAT(words.text, "on line %d", place->line);
    else if (place->line > 0)
        FORMAT(words.text, "at %s:%d", place->file, place->line);
    return words;
}

static bool is_frame_of(const host_places *known, size_t index, uint32_t site)
{
    return index < known->frames.count && known->frames.items[index].site == site;
}

const code_place *host_places_caller(host_places *known, uint32_t site)
{
    const code_place *place = host_places_at(known, site);
    const host_frame *frames = known->frames.items;
    size_t own = 0;
    while (own < known->frames.count && frames[own].site != site)
        own++;
    size_t least_depth = SIZE_MAX;
    for (size_t other = 0; other < known->frames.count; other++) {
        uint32_t other_site = frames[other].site;
        if (is_frame_of(known, other - 1, other_site) ||
            !code_places_equal(&frames[other].place, place))
            continue;
        for (size_t depth = 1; depth < least_depth && is_frame_of(known, own + depth, site);
             depth++)
            if (!is_frame_of(known, other + depth, other_site) ||
                frames[other + depth].code != frames[own + depth].code)
                least_depth = depth;
    }
    return least_depth == SIZE_MAX ? NULL : &frames[own + least_depth].place;
}

static place_words add_caller(host_places *known, uint32_t site, const char *start,
                              const code_place *beside)
{
    const code_place *caller = host_places_caller(known, site);
    place_words words;
    if (!caller)
        FORMAT(words.text, "%s", start);
    else if (string_equal(caller->file, beside->file))
        FORMAT(words.text, "%s (reached from line %d)", start, caller->line);
    else
        FORMAT(words.text, "%s (reached from %s:%d)", start, caller->file, caller->line);
    return words;
}

place_words host_places_tell(host_places *known, uint32_t site, const code_place *beside)
{
    const code_place *place = host_places_at(known, site);
    place_words own = place_words_of(place, beside);
    return add_caller(known, site, own.text,
                      string_equal(place->file, beside->file) ? place : &(code_place){0});
}

place_words host_places_name_call(host_places *known, uint32_t site)
{
    place_words call;
    FORMAT(call.text, "%s()", known->log->sites[site].call);
    return add_caller(known, site, call.text, host_places_at(known, site));
}

/* NULL if it cannot be read. */
static const host_file *file_of(host_places *known, const code_place *place)
{
    FOR_EACH (const host_file, file, known->files)
        if (string_equal(file->path, place->path))
            return file->tokens.code.count > 0 ? file : NULL;
    if (place->line == 0 || LIST_PUSH(&known->files, (host_file){0}) != WW_OK)
        return NULL;
    host_file *added = &known->files.items[known->files.count - 1];
    FORMAT(added->path, "%s", place->path);
    const source_input *source = known->source;
    if (string_equal(place->file, basename(source->path)))
        text_append(&added->contents, source->contents.data, source->contents.size);
    else
        file_read(place->path, LARGEST_FILE_BYTES, &added->contents);
    if (tokens_read(text_span(&added->contents), place->path, &added->tokens) != WW_OK)
        tokens_free(&added->tokens);
    return added->tokens.code.count > 0 ? added : NULL;
}

/* A compiler may give any line of a call's statement, or of the macro that it is in. */
static bool statement_holds(const token *word, int line)
{
    const token *first = word;
    while (first[-1].kind != TOKEN_END && !token_is_any(first - 1, "; { }"))
        first--;
    return first->line <= line && line <= token_seek(word, "; { }", "")->line;
}

/* An overload in CUDA's headers may pass the call on, as cudaEventCreate does to
 * cudaEventCreateWithFlags. */
static bool names_call(const token *word, const char *call)
{
    return token_is(word, call) ||
           (token_is(word, "cuda*") && strncmp(word->start, call, word->length) == 0 &&
            string_starts(call + word->length, "WithFlags")) ||
           (token_is(word, "cudaMallocHost") && string_equal(call, "cudaHostAlloc"));
}

/* The token that starts the site's call among these: its name, or the first `<` of a launch. */
static const token *find_call_in(const token_list *tokens, const host_site *site,
                                 const code_place *place)
{
    const token *found = NULL;
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++) {
        bool is_call = site->line > 0
                           ? token_opens_launch(word)
                           : names_call(word, site->call) && token_is_any(word + 1, "( <");
        if (!is_call || !string_equal(basename(word->file), place->file))
            continue;
        if (word->line == place->line)
            return word;
        if (!found && statement_holds(word, place->line))
            found = word;
    }
    return found;
}

/* A call that a macro makes is in the preprocessed text, which each module keeps. */
static const token *find_expanded_call(host_places *known, const host_site *site,
                                       const code_place *place)
{
    const program_log *log = known->log;
    for (const logged_kernel *kernel = log->kernels; kernel < log->kernels + log->kernel_count;
         kernel++) {
        host_file module = {0};
        FORMAT(module.path, "(module at %zu)", kernel->image_offset_bytes);
        const host_file *file = known->files.items;
        while (file < known->files.items + known->files.count &&
               !string_equal(file->path, module.path))
            file++;
        if (file == known->files.items + known->files.count) {
            byte_span image = {log->modules + kernel->image_offset_bytes, kernel->image_bytes};
            if (kernel_text_read(image, &module.tokens) != WW_OK ||
                LIST_PUSH(&known->files, module) != WW_OK) {
                tokens_free(&module.tokens);
                continue;
            }
            file = &known->files.items[known->files.count - 1];
        }
        const token *call = find_call_in(&file->tokens, site, place);
        if (call)
            return call;
    }
    return NULL;
}

static const token *find_call(host_places *known, uint32_t site)
{
    const code_place *place = host_places_at(known, site);
    const host_file *file = file_of(known, place);
    const token *call = file ? find_call_in(&file->tokens, &known->log->sites[site], place) : NULL;
    return call ? call : find_expanded_call(known, &known->log->sites[site], place);
}

static bool is_own_statement(const token *name)
{
    const token *after = token_after_group(token_seek(name, "(", ""));
    const token *before = token_is(name - 1, "::") ? name - 2 : name - 1;
    for (; token_is(before, "(") && token_is(after, ")"); after++)
        before--;
    if (!token_is(after, ";"))
        return false;
    if (!token_is_any(before, ") :"))
        return token_is_any(before, "; { } else do");
    /* After the head of an `if` or a loop, a label, or a cast to void. */
    const token *first = before;
    while (first[-1].kind != TOKEN_END && !token_is_any(first - 1, "; { }"))
        first--;
    if (token_is(before, ":"))
        return !tokens_contain(first, before, "?");
    int depth = 0;
    do
        depth += token_is(before, ")") - token_is(before, "(");
    while ((--before)->kind != TOKEN_END && depth > 0);
    return token_is_any(before, "if for while ; { } else");
}

static place_words spell(token_range range)
{
    place_words words;
    text spelt = {0};
    tokens_spell(range, &spelt);
    FORMAT(words.text, "%s", text_string(&spelt));
    text_free(&spelt);
    return words;
}

/* Of the list that `open` begins, from 1. Empty if there is none. */
static token_range find_element(const token *open, unsigned position)
{
    token_range element = {0};
    for (unsigned seen = 1; open->kind != TOKEN_END && token_next_element(open, &element); seen++)
        if (seen == position)
            return element;
    return (token_range){0};
}

/* What follows the `&`, within any casts; or else the last name. */
static token_range find_pointer(token_range argument)
{
    const token *first = argument.first;
    while (first < argument.end && !token_is(first, "&"))
        first++;
    if (first == argument.end) {
        while (first > argument.first && first[-1].kind != TOKEN_WORD)
            first--;
        return (token_range){first > argument.first ? first - 1 : first, first};
    }
    for (first++; token_is(first, "(");)
        first++;
    return (token_range){first, token_seek(first, ") ,", "( [")};
}

static bool is_same_call(const token *word, const token *call)
{
    return token_compare(word, call) == 0 && token_is_any(word + 1, "( <");
}

/* Calls on one line are told apart by the order in which they first ran. NULL if some never did. */
static const token *choose_on_line(const host_places *known, uint32_t site, const token *first)
{
    size_t written_count = 0;
    for (const token *word = first; word->kind != TOKEN_END && word->line == first->line; word++)
        written_count += is_same_call(word, first);
    if (written_count <= 1)
        return first;
    size_t run_count = 0;
    size_t rank = 0;
    for (uint32_t other = 1; other <= known->log->site_count; other++) {
        if (!code_places_equal(&known->places[other], &known->places[site]) ||
            !string_equal(known->log->sites[other].call, known->log->sites[site].call))
            continue;
        uint32_t earliest = 1;
        while (known->codes[earliest] != known->codes[other])
            earliest++;
        if (earliest == other && known->codes[other] == known->codes[site])
            rank = run_count % written_count;
        run_count += earliest == other;
    }
    if (run_count % written_count != 0)
        return NULL;
    for (; rank > 0; rank--) {
        const token *next = first + 1;
        while (!is_same_call(next, first))
            next++;
        first = next;
    }
    return first;
}

/* A checking macro may be defined as its bare argument, which only the expanded text shows. */
bool host_places_drops_result(host_places *known, uint32_t site)
{
    if (known->log->sites[site].line > 0)
        return true;
    const token *calls[] = {
        find_call(known, site),
        find_expanded_call(known, &known->log->sites[site], host_places_at(known, site))};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const token *chosen = calls[i] ? choose_on_line(known, site, calls[i]) : NULL;
        if (calls[i] && is_own_statement(chosen ? chosen : calls[i]))
            return true;
    }
    return false;
}

place_words host_places_name_addressed(host_places *known, uint32_t site, unsigned position)
{
    const token *call = find_call(known, site);
    call = call ? choose_on_line(known, site, call) : NULL;
    token_range argument =
        call ? find_element(token_seek(call, "(", ""), position) : (token_range){0};
    bool is_address = argument.end - argument.first >= 2 && token_is(argument.end - 2, "&") &&
                      argument.end[-1].kind == TOKEN_WORD;
    return is_address ? spell((token_range){argument.end - 1, argument.end}) : (place_words){""};
}

place_words host_places_name_allocation(host_places *known, uint32_t allocation_number,
                                        const char *otherwise)
{
    const tracked_allocation *asked = &known->log->registry.items[allocation_number];
    const token *call = asked->name[0] ? NULL : find_call(known, asked->site);
    call = call ? choose_on_line(known, asked->site, call) : NULL;
    token_range argument = {0};
    place_words words = {""};
    if (call && token_next_element(token_seek(call, "(", ""), &argument))
        words = spell(find_pointer(argument));
    if (!words.text[0])
        FORMAT(words.text, "%s", asked->name[0] ? asked->name : otherwise);
    return words;
}

/* Empty if it is unknown, as where launches share a line and so a site. */
static token_range find_argument(host_places *known, uint32_t site, unsigned position)
{
    const token *word = known->log->sites[site].line > 0 ? find_call(known, site) : NULL;
    for (const token *later = word; later && later->line == word->line && later->kind != TOKEN_END;)
        if (token_opens_launch(++later) && later->line == word->line)
            return (token_range){0};
    while (word && word->kind != TOKEN_END &&
           !(token_is(word, "(") && token_is(word - 1, ">") && token_is(word - 2, ">") &&
             token_is(word - 3, ">")))
        word++;
    return word ? find_element(word, position) : (token_range){0};
}

place_words host_places_name_argument(host_places *known, uint32_t site, unsigned position)
{
    return spell(find_argument(known, site, position));
}

place_words host_places_name_variable(host_places *known, uint32_t site, unsigned position)
{
    token_range argument = find_argument(known, site, position);
    if (argument.first != argument.end && token_is(argument.first, "("))
        argument.first = token_after_group(argument.first);
    if (argument.first == argument.end || argument.first->kind != TOKEN_WORD)
        return (place_words){""};
    const token *word = argument.first + 1;
    while (word < argument.end) {
        if (token_is(word, "["))
            word = token_after_group(word);
        else if (token_is_any(word, ". -> ::") && word[1].kind == TOKEN_WORD)
            word += token_is(word + 2, "(") && token_is(word + 3, ")") ? 4 : 2;
        else
            return (place_words){""};
    }
    return spell(argument);
}

bool host_places_allow(host_places *known, const code_place *place, const char *rule)
{
    const host_file *file = file_of(known, place);
    byte_span line = file ? span_line(text_span(&file->contents), place->line) : (byte_span){0};
    return line.data && source_line_allows(line, rule);
}

void host_places_free(host_places *known)
{
    FOR_EACH (host_file, file, known->files) {
        tokens_free(&file->tokens);
        text_free(&file->contents);
    }
    free(known->files.items);
    free(known->frames.items);
    free(known->places);
    free(known->codes);
}
