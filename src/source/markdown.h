/* Finding the code in Markdown, as chats and web pages give it. */
#pragma once

#include "source/tokens.h"

/* If the source has code fences outside its comments and strings, puts spaces in place of them, of
 * the prose, and of blocks in other languages. Returns the first fence's line, or 0. */
int markdown_blank_prose(text *source, const token_list *tokens);
