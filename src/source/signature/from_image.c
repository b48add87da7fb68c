/* The types of parameters and variables, and the fields of structs, from the tables that the
 * compiler leaves in an image. */
#include "source/signature/from_image.h"

#include "base/elf_image.h"
#include "source/signature/launch_bounds.h"

#include <embedded.h>
#include <string.h>

/* As in signature_table.cuh. */
typedef struct table_row {
    uint64_t size_bytes, alignment_bytes, is_pointer, is_const, type, lanes;
} table_row;

/* As in signature_fields.cuh. A struct's members follow its row, one level deeper. */
enum { PLAIN_ROW, HIDDEN_ROW, EMPTY_ROW };
typedef struct field_row {
    table_row value;
    uint64_t depth, name, offset_bytes, struct_bytes, struct_alignment_bytes, kind;
} field_row;

typedef struct field_table {
    kernel_signature *signature;
    byte_span rows;
    size_t row_count;
} field_table;

/* Where a walk through one parameter or variable puts the fields that hold numbers or pointers. */
typedef struct field_walk {
    const field_table *table;
    bool is_by_value;   /* into the slots, and else into the fields of structs in memory */
    size_t root_length; /* of the name of what holds the struct */
    char obstacle[2 * NAME_BYTES];
} field_walk;

static void write_fields(const kernel_signature *signature, text *code)
{
    const member_names *members = &signature->members;
    if (!members->has_structs)
        return;
    text_printf(code, "#define WW_MEMBER_COUNT %zu\n%snamespace ww {\n", members->count,
                embedded_signature_fields);
    for (size_t i = 0; i < members->count; i++)
        text_printf(code, "WW_%sMEMBER(%zu, %s)\n",
                    members->items[i].may_be_hidden ? "HIDDEN_" : "", i, members->items[i].name);
    text_add(code, "}\nextern \"C\" {\n"
                   "WW_TABLE ww::joined<decltype(ww::fields_of(ww_entry_type())), "
                   "ww::rows_of_all<false");
    for (size_t i = 0; i < signature->variable_count; i++)
        text_printf(code, ", decltype(::%s)", signature->variables[i].value.name);
    text_add(code, ">::type>::type ww_fields_v1 = {};\n}\n");
}

void signature_write_table(const kernel_signature *signature, text *code)
{
    text_add(code, embedded_signature_table);
    text_printf(code, "typedef decltype(&::%s) ww_entry_type;\n", signature->name);
    text_add(code, "extern \"C\" {\n"
                   "WW_TABLE decltype(ww::parameters_of(ww_entry_type())) ww_parameters_v1 = {};\n"
                   "WW_TABLE ww::table<");
    for (size_t i = 0; i < signature->variable_count; i++)
        text_printf(code, "%sdecltype(::%s)", i ? ", " : "", signature->variables[i].value.name);
    text_add(code, "> ww_variables_v1 = {};\n}\n");
    write_fields(signature, code);
}

static void add_obstacle(kernel_signature *signature, parameter *obstructed, const char *reason)
{
    /* Place 0 stands for none, and the last byte is kept for an empty reason. */
    size_t place = smaller(signature->obstacles_size + 1, sizeof signature->obstacles - 1);
    string_format(signature->obstacles + place, sizeof signature->obstacles - place, "%s", reason);
    signature->obstacles_size = place + strlen(reason);
    obstructed->obstacle = place;
}

static void apply_row(kernel_signature *signature, table_row row, parameter *described)
{
    described->type = (ww_type)row.type;
    described->lanes = larger(row.lanes, 1);
    if (row.lanes == 0)
        add_obstacle(signature, described, "it points to a function or to an incomplete type");
    described->size_bytes = row.size_bytes;
    described->is_pointer = row.is_pointer;
    described->is_const = row.is_pointer && row.is_const;
}

/* Past the end, a row that describes no struct. */
static field_row row_at(const field_table *table, size_t index)
{
    field_row row = {0};
    if (index < table->row_count)
        memcpy(&row, (const char *)table->rows.data + sizeof(uint64_t) + index * sizeof row,
               sizeof row);
    return row;
}

static size_t row_after(const field_table *table, size_t index)
{
    uint64_t depth = row_at(table, index++).depth;
    while (row_at(table, index).depth > depth)
        index++;
    return index;
}

static const char *member_name(const field_table *table, size_t index)
{
    return table->signature->members.items[row_at(table, index).name % MOST_FIELDS].name;
}

/* The rows of a struct's own members, by offset. */
static size_t list_members(const field_table *table, size_t owner, size_t rows[MOST_FIELDS])
{
    size_t count = 0;
    size_t end = row_after(table, owner);
    for (size_t row = owner + 1; row < end && count < MOST_FIELDS; row = row_after(table, row)) {
        size_t place = count++;
        uint64_t offset_bytes = row_at(table, row).offset_bytes;
        for (; place > 0 && row_at(table, rows[place - 1]).offset_bytes > offset_bytes; place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
    return count;
}

#define OBSTRUCT(walk, ...) (FORMAT((walk)->obstacle, __VA_ARGS__), false)

/* Padding is always shorter than the struct's alignment, so a longer gap holds something. */
static bool members_fill_struct(field_walk *walk, size_t owner, const size_t *rows, size_t count,
                                const char *name)
{
    const field_table *table = walk->table;
    field_row whole = row_at(table, owner);
    for (size_t i = 0; i < count; i++)
        if (row_at(table, rows[i]).kind == HIDDEN_ROW)
            return OBSTRUCT(walk, "`%s.%s` is a bit-field or is not public", name,
                            member_name(table, rows[i]));
    uint64_t end_bytes = 0;
    for (size_t i = 0; whole.kind != EMPTY_ROW && i <= count; i++) {
        uint64_t start_bytes = i < count ? row_at(table, rows[i]).offset_bytes : whole.struct_bytes;
        if (start_bytes < end_bytes && i < count)
            return OBSTRUCT(walk, "`%s.%s` and `%s.%s` overlap, as in a union", name,
                            member_name(table, rows[i - 1]), name, member_name(table, rows[i]));
        if (start_bytes >= end_bytes + whole.struct_alignment_bytes)
            return OBSTRUCT(walk, "bytes %llu to %llu of `%s` are in no field that the file names",
                            (unsigned long long)end_bytes, (unsigned long long)start_bytes - 1,
                            name);
        if (i < count)
            end_bytes = start_bytes + row_at(table, rows[i]).value.size_bytes;
    }
    return true;
}

static void describe_memory(const field_table *table, size_t row, parameter *owner);

static bool add_leaf(field_walk *walk, size_t index, const char *name, size_t offset_bytes)
{
    kernel_signature *signature = walk->table->signature;
    table_row row = row_at(walk->table, index).value;
    if (row.is_pointer && !walk->is_by_value)
        return OBSTRUCT(walk, "`%s` is a pointer, which only a struct passed by value may hold",
                        name);
    if (row.type >= ELEMENT_TYPE_COUNT ||
        (!row.is_pointer && (row.type == WW_TYPE_BYTES || row.lanes == 0)))
        return OBSTRUCT(walk, "`%s` is not made of numbers", name);
    if (strlen(name) >= PARAMETER_NAME_BYTES)
        return OBSTRUCT(walk, "the name `%s` is longer than %d bytes", name,
                        PARAMETER_NAME_BYTES - 1);
    size_t *count = walk->is_by_value ? &signature->slot_count : &signature->field_count;
    if (*count >= MOST_FIELDS)
        return OBSTRUCT(walk, "`%s` is past the limit of %d fields for a kernel", name,
                        MOST_FIELDS);
    parameter *leaf = (walk->is_by_value ? signature->slots : signature->fields) + (*count)++;
    *leaf = (parameter){.offset_bytes = offset_bytes, .is_passed_on = row.is_pointer};
    FORMAT(leaf->name, "%s", walk->is_by_value ? name : name + walk->root_length + 1);
    apply_row(signature, row, leaf);
    if (row.is_pointer)
        describe_memory(walk->table, index, leaf);
    return true;
}

static bool add_struct(field_walk *walk, size_t owner, const char *name, size_t offset_bytes);

/* The structs of an array are named by their indices, as in `mesh.corners.0.x`. */
static bool add_value(field_walk *walk, size_t index, const char *name, size_t offset_bytes)
{
    field_row row = row_at(walk->table, index);
    if (row.value.is_pointer || row.struct_bytes == 0)
        return add_leaf(walk, index, name, offset_bytes);
    if (row.value.size_bytes == row.struct_bytes)
        return add_struct(walk, index, name, offset_bytes);
    for (size_t i = 0; row.kind != EMPTY_ROW && i < row.value.size_bytes / row.struct_bytes; i++) {
        char indexed[NAME_BYTES];
        FORMAT(indexed, "%s.%zu", name, i);
        if (!add_struct(walk, index, indexed, offset_bytes + i * row.struct_bytes))
            return false;
    }
    return true;
}

static bool add_struct(field_walk *walk, size_t owner, const char *name, size_t offset_bytes)
{
    size_t rows[MOST_FIELDS];
    size_t count = list_members(walk->table, owner, rows);
    if (!members_fill_struct(walk, owner, rows, count, name))
        return false;
    for (size_t i = 0; i < count; i++) {
        char inner[NAME_BYTES];
        FORMAT(inner, "%s.%s", name, member_name(walk->table, rows[i]));
        if (!add_value(walk, rows[i], inner,
                       offset_bytes + row_at(walk->table, rows[i]).offset_bytes))
            return false;
    }
    return true;
}

/* For what a pointer leads to, or a variable holds. */
static void describe_memory(const field_table *table, size_t row, parameter *owner)
{
    kernel_signature *signature = table->signature;
    size_t struct_bytes = row_at(table, row).struct_bytes;
    if (struct_bytes == 0 || (owner->is_pointer && owner->lanes != struct_bytes))
        return;
    owner->struct_bytes = struct_bytes;
    owner->first_field = signature->field_count;
    field_walk walk = {.table = table, .root_length = strlen(owner->name)};
    if (!add_struct(&walk, row, owner->name, 0)) {
        signature->field_count = owner->first_field;
        add_obstacle(signature, owner, walk.obstacle);
    }
    owner->field_count = signature->field_count - owner->first_field;
}

static void add_slots(const field_table *table, size_t row, parameter *given)
{
    kernel_signature *signature = table->signature;
    size_t first_slot = signature->slot_count;
    if (given->is_pointer) {
        describe_memory(table, row, given);
    } else if (row_at(table, row).struct_bytes > 0) {
        field_walk walk = {.table = table, .is_by_value = true};
        if (add_struct(&walk, row, given->name, given->offset_bytes))
            return;
        add_obstacle(signature, given, walk.obstacle);
    }
    signature->slots[first_slot] = *given;
    signature->slot_count = first_slot + 1;
}

static void read_fields(byte_span image, kernel_signature *signature)
{
    field_table table = {.signature = signature};
    if (signature->members.has_structs && elf_find_data(image, "ww_fields_v1", &table.rows) &&
        table.rows.size > sizeof(uint64_t))
        table.row_count = (table.rows.size - sizeof(uint64_t)) / sizeof(field_row);
    signature->slot_count = signature->field_count = 0;
    size_t row = 0;
    for (size_t i = 0; i < signature->parameter_count; i++, row = row_after(&table, row))
        add_slots(&table, row, &signature->parameters[i]);
    for (size_t i = 0; i < signature->variable_count; i++, row = row_after(&table, row))
        describe_memory(&table, row, &signature->variables[i].value);
}

static table_row read_row(byte_span table, size_t index)
{
    table_row row;
    memcpy(&row, (const char *)table.data + (index + 1) * sizeof row, sizeof row);
    return row;
}

static bool find_table(byte_span image, const char *symbol, byte_span *table, size_t *count)
{
    if (!elf_find_data(image, symbol, table) || table->size < sizeof(table_row))
        return false;
    *count = table->size / sizeof(table_row) - 1;
    for (size_t i = 0; i < *count; i++) {
        table_row row = read_row(*table, i);
        if (row.type >= ELEMENT_TYPE_COUNT || row.alignment_bytes == 0 ||
            row.size_bytes > UINT32_MAX || row.alignment_bytes > UINT32_MAX)
            return false;
    }
    return true;
}

bool signature_is_in(byte_span image)
{
    byte_span table;
    return elf_find_data(image, "ww_parameters_v1", &table);
}

ww_status signature_read_table(byte_span image, kernel_signature *signature)
{
    byte_span table;
    size_t count;
    if (!find_table(image, "ww_parameters_v1", &table, &count) || count > MOST_PARAMETERS)
        return FAIL(WW_ERROR_COMPILE, "the image of %s holds no readable signature",
                    signature->name);
    /* A parameter pack, or `(void)`: the names do not line up with the types. */
    if (count != signature->parameter_count)
        memset(signature->parameters, 0, sizeof signature->parameters);
    signature->parameter_count = count;

    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        parameter *described = &signature->parameters[i];
        table_row row = read_row(table, i);
        apply_row(signature, row, described);
        described->offset_bytes = round_up(offset, row.alignment_bytes);
        offset = described->offset_bytes + row.size_bytes;
        if (!described->name[0]) {
            FORMAT(described->name, "arg%zu", i);
            described->is_passed_on = true;
        }
    }
    signature->parameter_bytes = offset;
    if (offset > PARAMETER_LIMIT_BYTES)
        return FAIL(WW_ERROR_UNSUPPORTED, "the parameters of %s take %zu bytes; the limit is %d",
                    signature->name, offset, PARAMETER_LIMIT_BYTES);

    if (find_table(image, "ww_variables_v1", &table, &count))
        for (size_t i = 0; i < smaller(count, signature->variable_count); i++)
            apply_row(signature, read_row(table, i), &signature->variables[i].value);
    read_fields(image, signature);
    signature->max_block_threads = launch_bounds_read(image);
    return WW_OK;
}
