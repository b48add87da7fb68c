/* Changing inputs. Most changes to the bytes of JSON or of a database stop in Jansson or SQLite, so
 * those inputs usually have one of their values changed instead. */
#include "base/random.h"
#include "fuzz.h"
#include "profile/store/store.h"

#include <string.h>

/* One change in this many is still made to the bytes. */
enum { BYTE_CHANGE_INTERVAL = 8 };

/* Both JSON and SQL read these. */
static const char *const odd_numbers[] = {"null",
                                          "0",
                                          "1",
                                          "-1",
                                          "2",
                                          "7",
                                          "255",
                                          "0.5",
                                          "1e308",
                                          "-1e308",
                                          "2147483648",
                                          "4294967295",
                                          "4611686018427387904",
                                          "9223372036854775807",
                                          "-9223372036854775807"};
static const char *const odd_json[] = {"true", "[]",   "{}",           "[null]",
                                       "[{}]", "\"\"", "\"%s\\u001b\""};
static const char *const odd_sql[] = {"''", "'%s<'", "x'ff00'", "hex(zeroblob(3000))", "rowid"};

#define PICK(array, bits) ((array)[(bits) % COUNT_OF(array)])

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit_bytes);

size_t mutate_bytes(uint8_t *data, size_t size, size_t limit_bytes, unsigned seed)
{
    (void)seed;
    return LLVMFuzzerMutate(data, size, limit_bytes);
}

/* Walks down at random, and then replaces or removes what it has reached. */
static void change_member(json_t *parent, uint64_t seed)
{
    size_t count = json_array_size(parent) + json_object_size(parent);
    size_t place = count ? random_bits(seed, 0) % count : 0;
    void *member = json_object_iter(parent);
    for (size_t i = 0; member && i < place; i++)
        member = json_object_iter_next(parent, member);
    json_t *child = member ? json_object_iter_value(member) : json_array_get(parent, place);
    uint64_t action = random_bits(seed, 1) % 5;
    uint64_t bits = random_bits(seed, 2);
    if (json_array_size(child) + json_object_size(child) > 0 && bits % 4 != 0) {
        change_member(child, bits);
        return;
    }
    if (action == 0) {
        json_object_del(parent, json_object_iter_key(member));
        json_array_remove(parent, place);
        return;
    }
    bits = random_bits(seed, 3);
    json_t *value = json_loads(action == 1 ? PICK(odd_json, bits) : PICK(odd_numbers, bits),
                               JSON_DECODE_ANY, NULL);
    if (member)
        json_object_iter_set_new(parent, member, value);
    else
        json_array_set_new(parent, place, value);
}

size_t mutate_json(uint8_t *data, size_t size, size_t limit_bytes, unsigned seed)
{
    json_t *document = json_loadb((const char *)data, size, 0, NULL);
    size_t new_size = 0;
    if (document && seed % BYTE_CHANGE_INTERVAL != 0) {
        change_member(document, seed);
        new_size = json_dumpb(document, (char *)data, limit_bytes, JSON_COMPACT);
    }
    json_decref(document);
    return new_size > 0 && new_size <= limit_bytes ? new_size
                                                   : LLVMFuzzerMutate(data, size, limit_bytes);
}

/* Returns whether a row changed. */
static bool change_column(sqlite3 *database, uint64_t seed)
{
    string_list changes = {0};
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(database,
                       "SELECT tbl_name, columns.name FROM sqlite_master, "
                       "pragma_table_info(tbl_name) AS columns WHERE sqlite_master.type = 'table'",
                       -1, &row, NULL);
    uint64_t bits = random_bits(seed, 0);
    const char *value = seed % 5 == 0 ? PICK(odd_sql, bits) : PICK(odd_numbers, bits);
    while (sqlite3_step(row) == SQLITE_ROW)
        string_list_add(&changes, "UPDATE OR IGNORE \"%s\" SET \"%s\" = %s%s", row_text(row, 0),
                        row_text(row, 1), value, seed % 3 == 0 ? "" : " WHERE rowid % 3 = 1");
    sqlite3_finalize(row);
    for (size_t i = 1; i <= changes.count && sqlite3_total_changes(database) == 0; i++)
        sqlite3_exec(database, changes.items[random_bits(seed, i) % changes.count], NULL, NULL,
                     NULL);
    string_list_free(&changes);
    return sqlite3_total_changes(database) > 0;
}

size_t mutate_database(uint8_t *data, size_t size, size_t limit_bytes, unsigned seed)
{
    sqlite3 *database;
    MUST_HOLD(sqlite3_open(":memory:", &database) == SQLITE_OK);
    sqlite3_deserialize(database, "main", data, (sqlite3_int64)size, (sqlite3_int64)limit_bytes, 0);
    sqlite3_exec(database, "PRAGMA ignore_check_constraints = ON", NULL, NULL, NULL);
    sqlite3_int64 new_size = 0;
    if (seed % BYTE_CHANGE_INTERVAL != 0 && change_column(database, seed))
        sqlite3_serialize(database, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
    sqlite3_close(database);
    return new_size > 0 ? (size_t)new_size : LLVMFuzzerMutate(data, size, limit_bytes);
}
