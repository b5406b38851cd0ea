#!/usr/bin/env bash
# The standard supervector, its standardised control and the extended one, each with PCA and PLDA.
. "$(dirname "$0")/systems.sh"

each "${supervectors[@]}" | for_each_line supervector_system
