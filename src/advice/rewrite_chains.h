/* Finding the chains of rewrites that a kernel allows and its counts call for. */
#pragma once

#include "advice/fix_catalogue.h"

/* Fills in the catalogue's subject, its chains, and the forms and outcomes of the rewrites. */
void rewrite_chains_find(fix_catalogue *catalogue);
