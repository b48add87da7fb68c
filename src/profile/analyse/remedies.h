/* What to do about each finding of a profile, in the terms of the library that made its call. */
#pragma once

/* `library` is "" for none. */
const char *remedy_for(const char *rule, const char *library);
