/* Which values are hidden. */
#include "base/secrets.h"
#include "support.h"

TEST(a_name_is_judged_by_its_words)
{
    static const char *const secret[] = {
        "--token",         "HF_TOKEN",        "--api-key",  "apiKey",
        "APIKey",          "APIKEY",          "-DKEY",      "key2",
        "accesstoken",     "db.password",     "PGPASSWORD", "--passwd",
        "SECRET_KEY_BASE", "--client-secret", "--key-hex",  "--token_b64",
        "db_pass"};
    static const char *const plain[] = {"",         "--max-tokens", "--tokenizer", "keys",
                                        "KEY_BITS", "token_count",  "--monkey",    "--keyframes",
                                        "--bypass", "--token-file", "secretary",   "-D"};
    for (size_t i = 0; i < COUNT_OF(secret); i++)
        EXPECT(name_is_secret(string_span(secret[i])), "%s", secret[i]);
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        EXPECT(!name_is_secret(string_span(plain[i])), "%s", plain[i]);
}

TEST(values_are_masked_wherever_they_stand)
{
    static const char *const cases[][2] = {
        {"TOKEN=a ./app --key  b -n 1", "TOKEN=*** ./app --key  *** -n 1"},
        {"app --password 'a b' --secret=\"c d\" e", "app --password *** --secret=*** e"},
        {"run 'key=1, 2' n=3", "run 'key=***' n=3"},
        {"--config {\"api_key\": \"a b\", \"n\": 1}", "--config {\"api_key\": ***, \"n\": 1}"},
        {"https://host/x?access_token=a", "https://host/x?access_token=***"},
        {"app --use-token --verbose --key", "app --use-token --verbose --key"},
        {"the key is 5, key=", "the key is 5, key="},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text masked = {0};
        secrets_mask_text(cases[i][0], &masked);
        assert_string_equal(text_string(&masked), cases[i][1]);
        text_free(&masked);
    }
}

TEST(a_word_is_masked_whole)
{
    text masked = {0};
    secrets_mask_words(
        (const char *[]){"sh", "-c", "app --token a b", "--key", "-c d", "pwd=e f", "", "g", NULL},
        &masked);
    assert_string_equal(text_string(&masked), "sh -c app --token *** b --key *** pwd=***  g");
    text_free(&masked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_judged_by_its_words),
        cmocka_unit_test(values_are_masked_wherever_they_stand),
        cmocka_unit_test(a_word_is_masked_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
