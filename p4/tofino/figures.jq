# Sums up what the Tofino compiler says of a profile. The input is its resources.json, and $schema
# holds its description of the program for the control plane.

def used(units): [.[] | units | length] | add;

.resources.mau as $pipe | $pipe.mau_stages | {
    stages: {used: (map(select(.logical_tables.ids != []) | .stage_number + 1) | max),
             available: $pipe.nStages},
    tables: {used: used(.logical_tables.ids),
             available: ($pipe.nStages * .[0].logical_tables.size)},
    stateful_alus: {used: used(.meter_alus.meters),
                    available: ($pipe.nStages * .[0].meter_alus.nAlus)},
    sram_blocks_of_16_kib: {used: used(.rams.srams),
                            available: ($pipe.nStages * .[0].rams.nRows * .[0].rams.nColumns)},
    control_plane: ($schema[0].tables | map(
        select(.table_type | test("^(MatchAction_Direct|Register|Counter|ParserValueSet)$")) | {
        key: .name,
        value: {type: .table_type, size, key: (.key | map(.name)),
                data: (.data | map(.singleton.name // empty)),
                actions: ((.action_specs // []) | map({key: .name, value: (.data | map(.name))}) |
                          from_entries)}
    }) | from_entries)
}
