/* Conflicts over memory as findings: races between streams, and uses by the host before a wait. */
#pragma once

#include "check/findings.h"
#include "program/check/host_places.h"

void stream_findings_add(host_places *known, check_report *report);
