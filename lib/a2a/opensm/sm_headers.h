/* OpenSM's headers. The layout of its structures depends on osm_config.h, which most of the others
 * do not include, so every file takes them from here. */
#pragma once

#include <opensm/osm_config.h>

#include <opensm/osm_node.h>
#include <opensm/osm_opensm.h>
#include <opensm/osm_switch.h>
#include <opensm/osm_ucast_cache.h>
#include <opensm/osm_version.h>
