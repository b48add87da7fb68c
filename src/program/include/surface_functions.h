/* One of the names by which programs ask for textures and surfaces. */
#include "texture_types.h"
