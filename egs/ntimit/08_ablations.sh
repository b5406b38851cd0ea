#!/usr/bin/env bash
# The extended supervector without each of its blocks, and the pitch one at the standard one's size.
. "$(dirname "$0")/systems.sh"

ablations | for_each_line supervector_system
