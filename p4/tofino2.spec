
struct ethernet_t {
	bit<48> dst
	bit<48> src
	bit<16> ethertype
}

struct ipv4_t {
	bit<8> version_ihl
	bit<8> tos
	bit<16> length
	bit<16> id
	bit<16> fragment
	bit<8> ttl
	bit<8> protocol
	bit<16> checksum
	bit<32> src
	bit<32> dst
}

struct udp_t {
	bit<16> src
	bit<16> dst
	bit<16> length
	bit<16> checksum
}

struct falcon_t {
	bit<24> magic_and_version
	bit<8> op
	bit<8> kind
	bit<8> status
	bit<16> count
	bit<64> token
	bit<32> ticket
}

struct list_t {
	bit<24> priority_high
	bit<8> priority
	bit<32> epoch
	bit<32> sequence
	bit<64> reserved
}

struct request_t {
	bit<16> reserved0
	bit<16> ahead
	bit<16> reserved1
	bit<16> node
	bit<16> reserved2
	bit<16> rack
	bit<64> tags
}

struct room_t {
	bit<64> sizes
	bit<64> counts
	bit<8> scope
	bit<8> replaces
}

struct ack_t {
	bit<32> epoch
	bit<32> add_ptr
	bit<32> retrieve_ptr
	bit<32> sequence
	bit<32> oldest_ptr
}

struct recirc_t {
	bit<8> step
	bit<8> return_step
	bit<8> sender_kind
	bit<8> sender_status
	bit<16> sender_port
	bit<32> sender_addr
	bit<32> sender_ticket
	bit<16> tasks_left
	bit<8> list_priority
	bit<8> list_step
	bit<8> executor_is_sender
	bit<32> executor_addr
	bit<32> executor_ticket
	bit<16> executor_port
	bit<16> tasks_wanted
	bit<16> tasks_ahead
	bit<16> executor_node
	bit<16> executor_rack
	bit<8> queues_left
	bit<8> priority
	bit<32> swap_ptr
	bit<32> swap_count
	bit<32> tasks_passed
	bit<32> tasks_passed_before
	bit<32> waiters_left
	bit<32> first_ptr
	bit<64> missing_tags
	bit<64> new_task_tags
	bit<8> mark
}

struct task_t {
	bit<64> job
	bit<64> serial
	bit<32> submitter_addr
	bit<16> submitter_port
	bit<16> claim_port
	bit<16> node0
	bit<16> node1
	bit<16> node2
	bit<16> skips
}

struct detail_t {
	bit<64> tags
}

struct call_t {
	bit<64> function
	bit<64> need_sizes
	bit<64> need_counts
	bit<64> word3
	bit<64> word4
	bit<64> word5
	bit<64> word6
	bit<64> word7
	bit<64> word8
	bit<64> word9
	bit<64> word10
}

struct batch_t {
	bit<64> job
	bit<32> reserved0
	bit<32> results
	bit<32> submitter_addr
	bit<16> submitter_port
}

header ethernet instanceof ethernet_t
header ipv4 instanceof ipv4_t
header udp instanceof udp_t
header falcon instanceof falcon_t
header submit instanceof list_t
header request instanceof request_t
header room instanceof room_t
header ack instanceof ack_t
header recirc instanceof recirc_t
header task instanceof task_t
header detail instanceof detail_t
header call instanceof call_t
header batch instanceof batch_t
header payload_task instanceof task_t
header payload_detail instanceof detail_t
header payload_call instanceof call_t

struct metadata_t {
	bit<32> pna_main_input_metadata_input_port
	bit<8> local_metadata__pass0
	bit<8> local_metadata__has_task1
	bit<8> local_metadata__has_waiter2
	bit<8> local_metadata__is_datagram3
	bit<8> local_metadata__queue_use4
	bit<8> local_metadata__is_counted5
	bit<32> local_metadata__pointer6
	bit<32> local_metadata__tail_ptr7
	bit<8> local_metadata__task_cell_access8
	bit<32> local_metadata__task_cell_index9
	bit<8> local_metadata__task_cell_old810
	bit<16> local_metadata__task_cell_old1611
	bit<32> local_metadata__task_cell_old3212
	bit<64> local_metadata__task_cell_old6413
	bit<8> local_metadata__waiter_cell_access14
	bit<32> local_metadata__waiter_cell_index15
	bit<16> local_metadata__node_limit20
	bit<16> local_metadata__rack_limit21
	bit<16> local_metadata__rack022
	bit<16> local_metadata__rack123
	bit<16> local_metadata__rack224
	bit<8> local_metadata__is_eligible25
	bit<8> local_metadata__returns_task26
	bit<8> local_metadata__has_reply27
	bit<32> local_metadata__reply_addr28
	bit<16> local_metadata__reply_port29
	bit<16> local_metadata__reply_length30
	bit<32> local_metadata__target_input_port31
	bit<8> local_metadata__target_is_recirculating32
	bit<32> pna_main_output_metadata_output_port
	bit<64> MainControlT_tmp
	bit<64> MainControlT_tmp_0
	bit<64> MainControlT_tmp_1
	bit<64> MainControlT_tmp_3
	bit<64> MainControlT_tmp_4
	bit<64> MainControlT_tmp_5
	bit<32> MainControlT_tmp_7
	bit<64> MainControlT_tmp_8
	bit<64> MainControlT_tmp_9
	bit<32> MainControlT_tmp_10
	bit<32> MainControlT_tmp_12
	bit<32> MainControlT_tmp_13
	bit<32> MainControlT_tmp_16
	bit<32> MainControlT_tmp_17
	bit<32> MainControlT_tmp_18
	bit<32> MainControlT_tmp_19
	bit<32> MainControlT_tmp_20
	bit<8> MainControlT_Fetch_Admit_has_token
	bit<16> MainControlT_Fetch_Admit_length
	bit<16> MainControlT_Fetch_Admit_expected
	bit<64> MainControlT_Fetch_Admit_match_token_tmp
	bit<32> MainControlT_Fetch_AccessQueue_capacity
	bit<32> MainControlT_Fetch_AccessQueue_count_3_add_value
	bit<32> MainControlT_Fetch_AccessQueue_count_3_take_value
	bit<32> MainControlT_Fetch_AccessQueue_count_2_add_value
	bit<32> MainControlT_Fetch_AccessQueue_count_2_take_value
	bit<32> MainControlT_Fetch_AccessQueue_count_1_add_value
	bit<32> MainControlT_Fetch_AccessQueue_count_1_take_value
	bit<32> MainControlT_Fetch_AccessQueue_count_0_add_value
	bit<32> MainControlT_Fetch_AccessQueue_count_0_take_value
	bit<8> MainControlT_Fetch_AccessWaiters_use
	bit<32> MainControlT_Fetch_AccessWaiters_occupancy
	bit<32> MainControlT_Fetch_AccessWaiters_pointer
	bit<32> MainControlT_Fetch_AccessWaiters_add_value
	bit<32> MainControlT_Fetch_AccessWaiters_add_slots_value
	bit<32> MainControlT_Fetch_AccessWaiters_remove_slots_value
	bit<8> MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality
	bit<8> mirrorSlot
	bit<16> mirrorSession
}
metadata instanceof metadata_t

regarray token size 0x1 initval 0
regarray malformed size 0x1 initval 0x0
regarray unauthorized size 0x1 initval 0x0
regarray queue_limit size 0x1 initval 0x4000
regarray queued_3 size 0x1 initval 0
regarray queued_2 size 0x1 initval 0
regarray queued_1 size 0x1 initval 0
regarray queued size 0x1 initval 0
regarray add_ptr size 0x4 initval 0
regarray retrieve_ptr size 0x4 initval 0
regarray task_mark size 0x10000 initval 0
regarray task_first_ptr size 0x10000 initval 0
regarray task_job size 0x10000 initval 0
regarray task_serial size 0x10000 initval 0
regarray task_submitter_addr size 0x10000 initval 0
regarray task_submitter_port size 0x10000 initval 0
regarray task_claim_port size 0x10000 initval 0
regarray task_node0 size 0x10000 initval 0
regarray task_node1 size 0x10000 initval 0
regarray task_node2 size 0x10000 initval 0
regarray task_skips size 0x10000 initval 0
regarray task_tags size 0x10000 initval 0
regarray waiters size 0x1 initval 0
regarray waiter_add_ptr size 0x1 initval 0
regarray waiter_retrieve_ptr size 0x1 initval 0
regarray waiter_addr size 0x2000 initval 0
regarray waiter_port size 0x2000 initval 0
regarray waiter_ticket size 0x2000 initval 0
regarray waiter_wanted size 0x2000 initval 0
regarray waiter_node size 0x2000 initval 0
regarray waiter_rack size 0x2000 initval 0
regarray waiter_missing_tags size 0x2000 initval 0
regarray waiting_slots size 0x1 initval 0
regarray epoch size 0x1 initval 0
regarray node_limit size 0x1 initval 0
regarray rack_limit size 0x1 initval 0
regarray rack_of_node0 size 0x10000 initval 0
regarray rack_of_node1 size 0x10000 initval 0
regarray rack_of_node2 size 0x10000 initval 0
regarray enqueued size 0x1 initval 0x0
regarray rejected size 0x1 initval 0x0
regarray skipped size 0x1 initval 0x0
regarray placed_node size 0x1 initval 0x0
regarray placed_rack size 0x1 initval 0x0
regarray placed_remote size 0x1 initval 0x0
regarray dispatched size 0x1 initval 0x0
regarray completed size 0x1 initval 0x0
regarray unparked size 0x1 initval 0x0
regarray returned size 0x1 initval 0x0
regarray direction size 0x100 initval 0
apply {
	rx m.pna_main_input_metadata_input_port
	mov m.local_metadata__pass0 0x0
	mov m.local_metadata__has_task1 0x0
	mov m.local_metadata__has_waiter2 0x0
	mov m.local_metadata__is_counted5 0x0
	mov m.local_metadata__task_cell_access8 0x0
	mov m.local_metadata__waiter_cell_access14 0x0
	mov m.local_metadata__returns_task26 0x0
	mov m.local_metadata__has_reply27 0x0
	extract h.ethernet
	extract h.ipv4
	extract h.udp
	extract h.falcon
	jmpeq FALCONPARSER_PARSE_NEW m.local_metadata__target_is_recirculating32 0x0
	extract h.ack
	extract h.task
	extract h.detail
	extract h.call
	extract h.recirc
	jmpeq FALCONPARSER_PARSEPAYLOAD_PARSE_TASK h.recirc.step 0x1
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSEPAYLOAD_PARSE_TASK :	extract h.payload_task
	jmpeq FALCONPARSER_ACCEPT h.recirc.sender_kind 0x0
	extract h.payload_detail
	extract h.payload_call
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_NEW :	jmpeq FALCONPARSER_PARSENEWPACKET_PARSE_COMPLETE h.falcon.op 0x3
	jmpeq FALCONPARSER_PARSENEWPACKET_PARSE_REQUEST h.falcon.op 0x2
	extract h.submit
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSENEWPACKET_PARSE_REQUEST :	extract h.request
	jmpeq FALCONPARSER_PARSENEWPACKET_PARSE_ROOM h.falcon.kind 0x2
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSENEWPACKET_PARSE_COMPLETE :	extract h.request
	jmpeq FALCONPARSER_PARSENEWPACKET_PARSE_ROOM_AND_TASK h.falcon.kind 0x2
	jmpeq FALCONPARSER_PARSENEWPACKET_PARSE_ROOM h.falcon.kind 0x3
	jmpeq FALCONPARSER_PARSENEWPACKET_PARSE_COMPLETED_TASK h.falcon.kind 0x0
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSENEWPACKET_PARSE_ROOM_AND_TASK :	extract h.room
	FALCONPARSER_PARSENEWPACKET_PARSE_COMPLETED_TASK :	extract h.task
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSENEWPACKET_PARSE_ROOM :	extract h.room
	FALCONPARSER_ACCEPT :	mov m.local_metadata__target_input_port31 m.pna_main_input_metadata_input_port
	mov m.local_metadata__is_datagram3 0x0
	jmpneq LABEL_END m.local_metadata__target_is_recirculating32 0x0
	jmpneq LABEL_END h.ethernet.ethertype 0x800
	jmpneq LABEL_END h.ipv4.version_ihl 0x45
	jmpneq LABEL_END h.ipv4.protocol 0x11
	mov m.local_metadata__is_datagram3 0x1
	LABEL_END :	mov m.local_metadata__target_is_recirculating32 0x0
	jmpnv LABEL_FALSE_0 h.recirc
	mov m.local_metadata__pass0 0x2
	jmpneq LABEL_FALSE_1 h.recirc.step 0x1
	regrd m.MainControlT_Fetch_AccessQueue_capacity queue_limit 0x0
	mov h.recirc.priority h.recirc.list_priority
	mov m.local_metadata__queue_use4 0x1
	jmpnv LABEL_END_1 h.payload_call
	mov m.MainControlT_tmp_3 h.payload_call.function
	and m.MainControlT_tmp_3 0xFFFFFFFF
	mov m.MainControlT_tmp_4 m.MainControlT_tmp_3
	and m.MainControlT_tmp_4 0xFFFFFFFF
	mov m.MainControlT_tmp_5 m.MainControlT_tmp_4
	and m.MainControlT_tmp_5 0xFFFFFFFF
	jmpeq LABEL_FALSE_3 m.MainControlT_tmp_5 0x0
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_1
	LABEL_FALSE_3 :	mov m.MainControlT_tmp h.payload_call.need_sizes
	and m.MainControlT_tmp 0xFFFFFFFF
	mov m.MainControlT_tmp_0 m.MainControlT_tmp
	and m.MainControlT_tmp_0 0xFFFFFFFF
	mov m.MainControlT_tmp_1 m.MainControlT_tmp_0
	and m.MainControlT_tmp_1 0xFFFFFFFF
	jmpeq LABEL_END_1 m.MainControlT_tmp_1 0x0
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_1
	jmp LABEL_END_1
	LABEL_FALSE_1 :	jmpneq LABEL_FALSE_5 h.recirc.step 0x2
	jmplt LABEL_TRUE_6 h.recirc.swap_count 0x4000
	jmpeq LABEL_FALSE_7 h.recirc.queues_left 0x4
	mov m.local_metadata__queue_use4 0x2
	jmp LABEL_END_1
	LABEL_FALSE_7 :	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_1
	LABEL_TRUE_6 :	mov m.local_metadata__queue_use4 0x2
	jmp LABEL_END_1
	LABEL_FALSE_5 :	jmpneq LABEL_FALSE_8 h.recirc.step 0x6
	mov h.recirc.priority h.recirc.list_priority
	mov m.local_metadata__queue_use4 0x4
	jmp LABEL_END_1
	LABEL_FALSE_8 :	jmpneq LABEL_FALSE_9 h.recirc.step 0x3
	mov m.local_metadata__queue_use4 0x3
	jmp LABEL_END_1
	LABEL_FALSE_9 :	jmpneq LABEL_FALSE_10 h.recirc.step 0x4
	mov m.MainControlT_Fetch_AccessQueue_capacity 0x4000
	mov m.local_metadata__queue_use4 0x1
	jmp LABEL_END_1
	LABEL_FALSE_10 :	jmpneq LABEL_FALSE_11 h.recirc.step 0xC
	mov h.recirc.priority h.recirc.queues_left
	add h.recirc.priority 0xFF
	mov m.local_metadata__queue_use4 0x4
	jmp LABEL_END_1
	LABEL_FALSE_11 :	jmpneq LABEL_FALSE_12 h.recirc.step 0xD
	mov m.local_metadata__queue_use4 0x2
	jmp LABEL_END_1
	LABEL_FALSE_12 :	mov m.local_metadata__queue_use4 0x0
	LABEL_END_1 :	jmpneq LABEL_FALSE_13 m.local_metadata__queue_use4 0x1
	jmpneq LABEL_END_13 h.recirc.priority 0x3
	regrd m.MainControlT_Fetch_AccessQueue_count_3_add_value queued_3 0x0
	jmplt LABEL_TRUE_15 m.MainControlT_Fetch_AccessQueue_count_3_add_value m.MainControlT_Fetch_AccessQueue_capacity
	jmp LABEL_END_13
	LABEL_TRUE_15 :	jmpeq LABEL_END_13 m.MainControlT_Fetch_AccessQueue_count_3_add_value 0x4000
	add m.MainControlT_Fetch_AccessQueue_count_3_add_value 0x1
	regwr queued_3 0x0 m.MainControlT_Fetch_AccessQueue_count_3_add_value
	mov m.local_metadata__is_counted5 0x1
	jmp LABEL_END_13
	jmp LABEL_END_13
	LABEL_FALSE_13 :	jmpneq LABEL_END_13 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_13 m.local_metadata__is_counted5 0x0
	jmpgt LABEL_TRUE_18 h.recirc.queues_left 0x3
	jmp LABEL_END_13
	LABEL_TRUE_18 :	regrd m.MainControlT_Fetch_AccessQueue_count_3_take_value queued_3 0x0
	jmpeq LABEL_END_19 m.MainControlT_Fetch_AccessQueue_count_3_take_value 0x0
	add m.MainControlT_Fetch_AccessQueue_count_3_take_value 0xFFFFFFFF
	regwr queued_3 0x0 m.MainControlT_Fetch_AccessQueue_count_3_take_value
	mov m.local_metadata__is_counted5 0x1
	LABEL_END_19 :	mov h.recirc.priority 0x3
	LABEL_END_13 :	jmpneq LABEL_FALSE_20 m.local_metadata__queue_use4 0x1
	jmpneq LABEL_END_20 h.recirc.priority 0x2
	regrd m.MainControlT_Fetch_AccessQueue_count_2_add_value queued_2 0x0
	jmplt LABEL_TRUE_22 m.MainControlT_Fetch_AccessQueue_count_2_add_value m.MainControlT_Fetch_AccessQueue_capacity
	jmp LABEL_END_20
	LABEL_TRUE_22 :	jmpeq LABEL_END_20 m.MainControlT_Fetch_AccessQueue_count_2_add_value 0x4000
	add m.MainControlT_Fetch_AccessQueue_count_2_add_value 0x1
	regwr queued_2 0x0 m.MainControlT_Fetch_AccessQueue_count_2_add_value
	mov m.local_metadata__is_counted5 0x1
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_20 :	jmpneq LABEL_END_20 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_20 m.local_metadata__is_counted5 0x0
	jmpgt LABEL_TRUE_25 h.recirc.queues_left 0x2
	jmp LABEL_END_20
	LABEL_TRUE_25 :	regrd m.MainControlT_Fetch_AccessQueue_count_2_take_value queued_2 0x0
	jmpeq LABEL_END_26 m.MainControlT_Fetch_AccessQueue_count_2_take_value 0x0
	add m.MainControlT_Fetch_AccessQueue_count_2_take_value 0xFFFFFFFF
	regwr queued_2 0x0 m.MainControlT_Fetch_AccessQueue_count_2_take_value
	mov m.local_metadata__is_counted5 0x1
	LABEL_END_26 :	mov h.recirc.priority 0x2
	LABEL_END_20 :	jmpneq LABEL_FALSE_27 m.local_metadata__queue_use4 0x1
	jmpneq LABEL_END_27 h.recirc.priority 0x1
	regrd m.MainControlT_Fetch_AccessQueue_count_1_add_value queued_1 0x0
	jmplt LABEL_TRUE_29 m.MainControlT_Fetch_AccessQueue_count_1_add_value m.MainControlT_Fetch_AccessQueue_capacity
	jmp LABEL_END_27
	LABEL_TRUE_29 :	jmpeq LABEL_END_27 m.MainControlT_Fetch_AccessQueue_count_1_add_value 0x4000
	add m.MainControlT_Fetch_AccessQueue_count_1_add_value 0x1
	regwr queued_1 0x0 m.MainControlT_Fetch_AccessQueue_count_1_add_value
	mov m.local_metadata__is_counted5 0x1
	jmp LABEL_END_27
	jmp LABEL_END_27
	LABEL_FALSE_27 :	jmpneq LABEL_END_27 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_27 m.local_metadata__is_counted5 0x0
	jmpgt LABEL_TRUE_32 h.recirc.queues_left 0x1
	jmp LABEL_END_27
	LABEL_TRUE_32 :	regrd m.MainControlT_Fetch_AccessQueue_count_1_take_value queued_1 0x0
	jmpeq LABEL_END_33 m.MainControlT_Fetch_AccessQueue_count_1_take_value 0x0
	add m.MainControlT_Fetch_AccessQueue_count_1_take_value 0xFFFFFFFF
	regwr queued_1 0x0 m.MainControlT_Fetch_AccessQueue_count_1_take_value
	mov m.local_metadata__is_counted5 0x1
	LABEL_END_33 :	mov h.recirc.priority 0x1
	LABEL_END_27 :	jmpneq LABEL_FALSE_34 m.local_metadata__queue_use4 0x1
	jmpneq LABEL_END_34 h.recirc.priority 0x0
	regrd m.MainControlT_Fetch_AccessQueue_count_0_add_value queued 0x0
	jmplt LABEL_TRUE_36 m.MainControlT_Fetch_AccessQueue_count_0_add_value m.MainControlT_Fetch_AccessQueue_capacity
	jmp LABEL_END_34
	LABEL_TRUE_36 :	jmpeq LABEL_END_34 m.MainControlT_Fetch_AccessQueue_count_0_add_value 0x4000
	add m.MainControlT_Fetch_AccessQueue_count_0_add_value 0x1
	regwr queued 0x0 m.MainControlT_Fetch_AccessQueue_count_0_add_value
	mov m.local_metadata__is_counted5 0x1
	jmp LABEL_END_34
	jmp LABEL_END_34
	LABEL_FALSE_34 :	jmpneq LABEL_END_34 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_34 m.local_metadata__is_counted5 0x0
	jmpgt LABEL_TRUE_39 h.recirc.queues_left 0x0
	jmp LABEL_END_34
	LABEL_TRUE_39 :	regrd m.MainControlT_Fetch_AccessQueue_count_0_take_value queued 0x0
	jmpeq LABEL_END_40 m.MainControlT_Fetch_AccessQueue_count_0_take_value 0x0
	add m.MainControlT_Fetch_AccessQueue_count_0_take_value 0xFFFFFFFF
	regwr queued 0x0 m.MainControlT_Fetch_AccessQueue_count_0_take_value
	mov m.local_metadata__is_counted5 0x1
	LABEL_END_40 :	mov h.recirc.priority 0x0
	LABEL_END_34 :	jmpneq LABEL_FALSE_41 m.local_metadata__is_counted5 0x0
	jmpeq LABEL_TRUE_42 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_TRUE_42 m.local_metadata__queue_use4 0x4
	jmp LABEL_END_41
	LABEL_TRUE_42 :	regrd m.local_metadata__tail_ptr7 add_ptr h.recirc.priority
	regrd m.local_metadata__pointer6 retrieve_ptr h.recirc.priority
	jmp LABEL_END_41
	LABEL_FALSE_41 :	jmpneq LABEL_FALSE_43 m.local_metadata__queue_use4 0x2
	regrd m.local_metadata__pointer6 retrieve_ptr h.recirc.priority
	mov m.MainControlT_tmp_16 m.local_metadata__pointer6
	add m.MainControlT_tmp_16 0x1
	regwr retrieve_ptr h.recirc.priority m.MainControlT_tmp_16
	jmp LABEL_END_41
	LABEL_FALSE_43 :	jmpneq LABEL_FALSE_44 h.recirc.step 0x1
	jmpneq LABEL_FALSE_44 h.recirc.sender_status 0x2
	regrd m.local_metadata__pointer6 retrieve_ptr h.recirc.priority
	add m.local_metadata__pointer6 0xFFFFFFFF
	regwr retrieve_ptr h.recirc.priority m.local_metadata__pointer6
	jmp LABEL_END_41
	LABEL_FALSE_44 :	regrd m.local_metadata__pointer6 add_ptr h.recirc.priority
	mov m.MainControlT_tmp_17 m.local_metadata__pointer6
	add m.MainControlT_tmp_17 0x1
	regwr add_ptr h.recirc.priority m.MainControlT_tmp_17
	LABEL_END_41 :	jmpneq LABEL_END_45 m.local_metadata__queue_use4 0x3
	mov m.MainControlT_tmp_7 h.recirc.swap_ptr
	sub m.MainControlT_tmp_7 m.local_metadata__pointer6
	jmpneq LABEL_END_45 m.local_metadata__queue_use4 0x3
	jmpgt LABEL_END_45 m.MainControlT_tmp_7 0x7FFFFFFF
	mov m.local_metadata__pointer6 h.recirc.swap_ptr
	LABEL_END_45 :	jmpneq LABEL_FALSE_47 m.local_metadata__is_counted5 0x1
	jmpneq LABEL_FALSE_48 m.local_metadata__queue_use4 0x2
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access8 0x2
	mov h.recirc.swap_ptr m.local_metadata__pointer6
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_47
	LABEL_FALSE_48 :	jmpneq LABEL_FALSE_49 h.recirc.step 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access8 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.mark h.recirc.sender_kind
	jmpneq LABEL_FALSE_50 h.recirc.sender_status 0x2
	mov h.recirc.first_ptr m.local_metadata__pointer6
	add h.recirc.first_ptr 0xC0000000
	jmp LABEL_END_47
	LABEL_FALSE_50 :	mov h.recirc.first_ptr m.local_metadata__pointer6
	jmp LABEL_END_47
	LABEL_FALSE_49 :	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access8 0x3
	jmp LABEL_END_47
	LABEL_FALSE_47 :	jmpneq LABEL_FALSE_51 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_END_47 m.local_metadata__pointer6 m.local_metadata__tail_ptr7
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access8 0x3
	mov h.recirc.swap_ptr m.local_metadata__pointer6
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_47
	jmp LABEL_END_47
	LABEL_FALSE_51 :	jmpneq LABEL_END_47 m.local_metadata__queue_use4 0x4
	jmpeq LABEL_FALSE_54 m.local_metadata__pointer6 m.local_metadata__tail_ptr7
	mov m.local_metadata__task_cell_access8 0x2
	jmp LABEL_END_47
	LABEL_FALSE_54 :	mov h.recirc.first_ptr m.local_metadata__pointer6
	mov h.recirc.mark 0x0
	LABEL_END_47 :	jmpeq LABEL_END_55 m.local_metadata__task_cell_access8 0x0
	mov m.MainControlT_tmp_12 h.recirc.priority
	shl m.MainControlT_tmp_12 0xE
	mov m.MainControlT_tmp_13 m.local_metadata__pointer6
	and m.MainControlT_tmp_13 0x3FFF
	mov m.local_metadata__task_cell_index9 m.MainControlT_tmp_12
	or m.local_metadata__task_cell_index9 m.MainControlT_tmp_13
	jmpneq LABEL_FALSE_56 m.local_metadata__task_cell_access8 0x2
	regrd h.recirc.mark task_mark m.local_metadata__task_cell_index9
	jmp LABEL_END_56
	LABEL_FALSE_56 :	jmpneq LABEL_FALSE_57 m.local_metadata__task_cell_access8 0x1
	regwr task_mark m.local_metadata__task_cell_index9 h.recirc.mark
	jmp LABEL_END_56
	LABEL_FALSE_57 :	regrd m.local_metadata__task_cell_old810 task_mark m.local_metadata__task_cell_index9
	regwr task_mark m.local_metadata__task_cell_index9 h.recirc.mark
	mov h.recirc.mark m.local_metadata__task_cell_old810
	LABEL_END_56 :	jmpneq LABEL_FALSE_58 m.local_metadata__task_cell_access8 0x2
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata__task_cell_index9
	jmp LABEL_END_58
	LABEL_FALSE_58 :	jmpneq LABEL_FALSE_59 m.local_metadata__task_cell_access8 0x1
	regwr task_first_ptr m.local_metadata__task_cell_index9 h.recirc.first_ptr
	jmp LABEL_END_58
	LABEL_FALSE_59 :	regrd m.local_metadata__task_cell_old3212 task_first_ptr m.local_metadata__task_cell_index9
	regwr task_first_ptr m.local_metadata__task_cell_index9 h.recirc.first_ptr
	mov h.recirc.first_ptr m.local_metadata__task_cell_old3212
	LABEL_END_58 :	jmpeq LABEL_END_55 m.local_metadata__queue_use4 0x4
	jmpneq LABEL_FALSE_61 m.local_metadata__task_cell_access8 0x2
	regrd h.task.job task_job m.local_metadata__task_cell_index9
	jmp LABEL_END_61
	LABEL_FALSE_61 :	jmpneq LABEL_FALSE_62 m.local_metadata__task_cell_access8 0x1
	regwr task_job m.local_metadata__task_cell_index9 h.payload_task.job
	jmp LABEL_END_61
	LABEL_FALSE_62 :	regrd m.local_metadata__task_cell_old6413 task_job m.local_metadata__task_cell_index9
	regwr task_job m.local_metadata__task_cell_index9 h.task.job
	mov h.task.job m.local_metadata__task_cell_old6413
	LABEL_END_61 :	jmpneq LABEL_FALSE_63 m.local_metadata__task_cell_access8 0x2
	regrd h.task.serial task_serial m.local_metadata__task_cell_index9
	jmp LABEL_END_63
	LABEL_FALSE_63 :	jmpneq LABEL_FALSE_64 m.local_metadata__task_cell_access8 0x1
	regwr task_serial m.local_metadata__task_cell_index9 h.payload_task.serial
	jmp LABEL_END_63
	LABEL_FALSE_64 :	regrd m.local_metadata__task_cell_old6413 task_serial m.local_metadata__task_cell_index9
	regwr task_serial m.local_metadata__task_cell_index9 h.task.serial
	mov h.task.serial m.local_metadata__task_cell_old6413
	LABEL_END_63 :	jmpneq LABEL_FALSE_65 m.local_metadata__task_cell_access8 0x2
	regrd h.task.submitter_addr task_submitter_addr m.local_metadata__task_cell_index9
	jmp LABEL_END_65
	LABEL_FALSE_65 :	jmpneq LABEL_FALSE_66 m.local_metadata__task_cell_access8 0x1
	regwr task_submitter_addr m.local_metadata__task_cell_index9 h.payload_task.submitter_addr
	jmp LABEL_END_65
	LABEL_FALSE_66 :	regrd m.local_metadata__task_cell_old3212 task_submitter_addr m.local_metadata__task_cell_index9
	regwr task_submitter_addr m.local_metadata__task_cell_index9 h.task.submitter_addr
	mov h.task.submitter_addr m.local_metadata__task_cell_old3212
	LABEL_END_65 :	jmpneq LABEL_FALSE_67 m.local_metadata__task_cell_access8 0x2
	regrd h.task.submitter_port task_submitter_port m.local_metadata__task_cell_index9
	jmp LABEL_END_67
	LABEL_FALSE_67 :	jmpneq LABEL_FALSE_68 m.local_metadata__task_cell_access8 0x1
	regwr task_submitter_port m.local_metadata__task_cell_index9 h.payload_task.submitter_port
	jmp LABEL_END_67
	LABEL_FALSE_68 :	regrd m.local_metadata__task_cell_old1611 task_submitter_port m.local_metadata__task_cell_index9
	regwr task_submitter_port m.local_metadata__task_cell_index9 h.task.submitter_port
	mov h.task.submitter_port m.local_metadata__task_cell_old1611
	LABEL_END_67 :	jmpneq LABEL_FALSE_69 m.local_metadata__task_cell_access8 0x2
	regrd h.task.claim_port task_claim_port m.local_metadata__task_cell_index9
	jmp LABEL_END_69
	LABEL_FALSE_69 :	jmpneq LABEL_FALSE_70 m.local_metadata__task_cell_access8 0x1
	regwr task_claim_port m.local_metadata__task_cell_index9 h.payload_task.claim_port
	jmp LABEL_END_69
	LABEL_FALSE_70 :	regrd m.local_metadata__task_cell_old1611 task_claim_port m.local_metadata__task_cell_index9
	regwr task_claim_port m.local_metadata__task_cell_index9 h.task.claim_port
	mov h.task.claim_port m.local_metadata__task_cell_old1611
	LABEL_END_69 :	jmpneq LABEL_FALSE_71 m.local_metadata__task_cell_access8 0x2
	regrd h.task.node0 task_node0 m.local_metadata__task_cell_index9
	jmp LABEL_END_71
	LABEL_FALSE_71 :	jmpneq LABEL_FALSE_72 m.local_metadata__task_cell_access8 0x1
	regwr task_node0 m.local_metadata__task_cell_index9 h.payload_task.node0
	jmp LABEL_END_71
	LABEL_FALSE_72 :	regrd m.local_metadata__task_cell_old1611 task_node0 m.local_metadata__task_cell_index9
	regwr task_node0 m.local_metadata__task_cell_index9 h.task.node0
	mov h.task.node0 m.local_metadata__task_cell_old1611
	LABEL_END_71 :	jmpneq LABEL_FALSE_73 m.local_metadata__task_cell_access8 0x2
	regrd h.task.node1 task_node1 m.local_metadata__task_cell_index9
	jmp LABEL_END_73
	LABEL_FALSE_73 :	jmpneq LABEL_FALSE_74 m.local_metadata__task_cell_access8 0x1
	regwr task_node1 m.local_metadata__task_cell_index9 h.payload_task.node1
	jmp LABEL_END_73
	LABEL_FALSE_74 :	regrd m.local_metadata__task_cell_old1611 task_node1 m.local_metadata__task_cell_index9
	regwr task_node1 m.local_metadata__task_cell_index9 h.task.node1
	mov h.task.node1 m.local_metadata__task_cell_old1611
	LABEL_END_73 :	jmpneq LABEL_FALSE_75 m.local_metadata__task_cell_access8 0x2
	regrd h.task.node2 task_node2 m.local_metadata__task_cell_index9
	jmp LABEL_END_75
	LABEL_FALSE_75 :	jmpneq LABEL_FALSE_76 m.local_metadata__task_cell_access8 0x1
	regwr task_node2 m.local_metadata__task_cell_index9 h.payload_task.node2
	jmp LABEL_END_75
	LABEL_FALSE_76 :	regrd m.local_metadata__task_cell_old1611 task_node2 m.local_metadata__task_cell_index9
	regwr task_node2 m.local_metadata__task_cell_index9 h.task.node2
	mov h.task.node2 m.local_metadata__task_cell_old1611
	LABEL_END_75 :	jmpneq LABEL_FALSE_77 m.local_metadata__task_cell_access8 0x2
	regrd h.task.skips task_skips m.local_metadata__task_cell_index9
	jmp LABEL_END_77
	LABEL_FALSE_77 :	jmpneq LABEL_FALSE_78 m.local_metadata__task_cell_access8 0x1
	regwr task_skips m.local_metadata__task_cell_index9 h.payload_task.skips
	jmp LABEL_END_77
	LABEL_FALSE_78 :	regrd m.local_metadata__task_cell_old1611 task_skips m.local_metadata__task_cell_index9
	regwr task_skips m.local_metadata__task_cell_index9 h.task.skips
	mov h.task.skips m.local_metadata__task_cell_old1611
	LABEL_END_77 :	jmpneq LABEL_TRUE_79 h.recirc.mark 0x0
	jmpeq LABEL_TRUE_79 m.local_metadata__task_cell_access8 0x3
	jmp LABEL_END_55
	LABEL_TRUE_79 :	jmpneq LABEL_FALSE_80 m.local_metadata__task_cell_access8 0x2
	regrd h.detail.tags task_tags m.local_metadata__task_cell_index9
	jmp LABEL_END_55
	LABEL_FALSE_80 :	jmpneq LABEL_FALSE_81 m.local_metadata__task_cell_access8 0x1
	regwr task_tags m.local_metadata__task_cell_index9 h.payload_detail.tags
	jmp LABEL_END_55
	LABEL_FALSE_81 :	regrd m.local_metadata__task_cell_old6413 task_tags m.local_metadata__task_cell_index9
	regwr task_tags m.local_metadata__task_cell_index9 h.detail.tags
	mov h.detail.tags m.local_metadata__task_cell_old6413
	LABEL_END_55 :	jmpneq LABEL_END_82 m.local_metadata__task_cell_access8 0x1
	jmpneq LABEL_FALSE_83 h.recirc.sender_kind 0x1
	mov h.recirc.new_task_tags h.payload_detail.tags
	invalidate h.payload_detail
	invalidate h.payload_call
	jmp LABEL_END_83
	LABEL_FALSE_83 :	mov h.recirc.new_task_tags 0x0
	LABEL_END_83 :	invalidate h.payload_task
	LABEL_END_82 :	jmpneq LABEL_FALSE_84 h.recirc.step 0x1
	jmpneq LABEL_FALSE_84 m.local_metadata__is_counted5 0x1
	mov h.recirc.waiters_left 0x2000
	mov m.MainControlT_Fetch_AccessWaiters_use 0x2
	jmp LABEL_END_84
	LABEL_FALSE_84 :	jmpneq LABEL_FALSE_85 h.recirc.step 0x2
	jmpneq LABEL_FALSE_85 m.local_metadata__is_counted5 0x0
	jmpgt LABEL_FALSE_86 h.recirc.tasks_wanted h.recirc.tasks_ahead
	mov h.recirc.tasks_wanted 0x0
	jmp LABEL_END_86
	LABEL_FALSE_86 :	sub h.recirc.tasks_wanted h.recirc.tasks_ahead
	LABEL_END_86 :	mov m.MainControlT_Fetch_AccessWaiters_use 0x1
	jmp LABEL_END_84
	LABEL_FALSE_85 :	jmpeq LABEL_TRUE_87 h.recirc.step 0x9
	jmpeq LABEL_TRUE_87 h.recirc.step 0xA
	jmpeq LABEL_TRUE_87 h.recirc.step 0xB
	mov m.MainControlT_Fetch_AccessWaiters_use 0x0
	jmp LABEL_END_84
	LABEL_TRUE_87 :	mov m.MainControlT_Fetch_AccessWaiters_use 0x2
	LABEL_END_84 :	jmpneq LABEL_FALSE_88 m.MainControlT_Fetch_AccessWaiters_use 0x2
	regrd m.MainControlT_Fetch_AccessWaiters_occupancy waiters 0x0
	jmpeq LABEL_END_88 m.MainControlT_Fetch_AccessWaiters_occupancy 0x0
	mov m.MainControlT_tmp_18 m.MainControlT_Fetch_AccessWaiters_occupancy
	add m.MainControlT_tmp_18 0xFFFFFFFF
	regwr waiters 0x0 m.MainControlT_tmp_18
	jmp LABEL_END_88
	jmp LABEL_END_88
	LABEL_FALSE_88 :	jmpneq LABEL_END_88 m.MainControlT_Fetch_AccessWaiters_use 0x1
	jmpeq LABEL_END_88 h.recirc.tasks_wanted 0x0
	regrd m.MainControlT_Fetch_AccessWaiters_add_value waiters 0x0
	jmplt LABEL_TRUE_91 m.MainControlT_Fetch_AccessWaiters_add_value 0x2000
	jmp LABEL_END_88
	LABEL_TRUE_91 :	jmpeq LABEL_END_88 m.MainControlT_Fetch_AccessWaiters_add_value 0x2000
	add m.MainControlT_Fetch_AccessWaiters_add_value 0x1
	regwr waiters 0x0 m.MainControlT_Fetch_AccessWaiters_add_value
	mov m.local_metadata__has_waiter2 0x1
	LABEL_END_88 :	jmpneq LABEL_FALSE_93 m.local_metadata__has_waiter2 0x1
	regrd m.MainControlT_Fetch_AccessWaiters_pointer waiter_add_ptr 0x0
	mov m.MainControlT_tmp_19 m.MainControlT_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_19 0x1
	regwr waiter_add_ptr 0x0 m.MainControlT_tmp_19
	mov m.local_metadata__waiter_cell_access14 0x1
	jmp LABEL_END_93
	LABEL_FALSE_93 :	jmpneq LABEL_END_93 m.MainControlT_Fetch_AccessWaiters_use 0x2
	jmpeq LABEL_END_93 m.MainControlT_Fetch_AccessWaiters_occupancy 0x0
	regrd m.MainControlT_Fetch_AccessWaiters_pointer waiter_retrieve_ptr 0x0
	mov m.MainControlT_tmp_20 m.MainControlT_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_20 0x1
	regwr waiter_retrieve_ptr 0x0 m.MainControlT_tmp_20
	mov m.local_metadata__waiter_cell_access14 0x2
	mov m.local_metadata__has_waiter2 0x1
	jmplt LABEL_TRUE_95 m.MainControlT_Fetch_AccessWaiters_occupancy h.recirc.waiters_left
	jmp LABEL_END_93
	LABEL_TRUE_95 :	mov h.recirc.waiters_left m.MainControlT_Fetch_AccessWaiters_occupancy
	LABEL_END_93 :	jmpneq LABEL_END_96 m.local_metadata__has_waiter2 0x1
	mov m.local_metadata__waiter_cell_index15 m.MainControlT_Fetch_AccessWaiters_pointer
	and m.local_metadata__waiter_cell_index15 0x1FFF
	jmpneq LABEL_FALSE_97 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.executor_addr waiter_addr m.local_metadata__waiter_cell_index15
	jmp LABEL_END_97
	LABEL_FALSE_97 :	regwr waiter_addr m.local_metadata__waiter_cell_index15 h.recirc.executor_addr
	LABEL_END_97 :	jmpneq LABEL_FALSE_98 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.executor_port waiter_port m.local_metadata__waiter_cell_index15
	jmp LABEL_END_98
	LABEL_FALSE_98 :	regwr waiter_port m.local_metadata__waiter_cell_index15 h.recirc.executor_port
	LABEL_END_98 :	jmpneq LABEL_FALSE_99 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata__waiter_cell_index15
	jmp LABEL_END_99
	LABEL_FALSE_99 :	regwr waiter_ticket m.local_metadata__waiter_cell_index15 h.recirc.executor_ticket
	LABEL_END_99 :	jmpneq LABEL_FALSE_100 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata__waiter_cell_index15
	jmp LABEL_END_100
	LABEL_FALSE_100 :	regwr waiter_wanted m.local_metadata__waiter_cell_index15 h.recirc.tasks_wanted
	LABEL_END_100 :	jmpneq LABEL_FALSE_101 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.executor_node waiter_node m.local_metadata__waiter_cell_index15
	jmp LABEL_END_101
	LABEL_FALSE_101 :	regwr waiter_node m.local_metadata__waiter_cell_index15 h.recirc.executor_node
	LABEL_END_101 :	jmpneq LABEL_FALSE_102 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.executor_rack waiter_rack m.local_metadata__waiter_cell_index15
	jmp LABEL_END_102
	LABEL_FALSE_102 :	regwr waiter_rack m.local_metadata__waiter_cell_index15 h.recirc.executor_rack
	LABEL_END_102 :	jmpneq LABEL_FALSE_103 m.local_metadata__waiter_cell_access14 0x2
	regrd h.recirc.missing_tags waiter_missing_tags m.local_metadata__waiter_cell_index15
	jmp LABEL_END_103
	LABEL_FALSE_103 :	regwr waiter_missing_tags m.local_metadata__waiter_cell_index15 h.recirc.missing_tags
	LABEL_END_103 :	jmpneq LABEL_FALSE_104 m.local_metadata__waiter_cell_access14 0x1
	regrd m.MainControlT_Fetch_AccessWaiters_add_slots_value waiting_slots 0x0
	add m.MainControlT_Fetch_AccessWaiters_add_slots_value h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_Fetch_AccessWaiters_add_slots_value
	jmp LABEL_END_96
	LABEL_FALSE_104 :	jmpneq LABEL_END_96 m.local_metadata__waiter_cell_access14 0x2
	regrd m.MainControlT_Fetch_AccessWaiters_remove_slots_value waiting_slots 0x0
	sub m.MainControlT_Fetch_AccessWaiters_remove_slots_value h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_Fetch_AccessWaiters_remove_slots_value
	add h.recirc.waiters_left 0xFFFFFFFF
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	LABEL_END_96 :	jmpneq LABEL_END_0 h.recirc.step 0x6
	regrd h.ack.epoch epoch 0x0
	mov h.ack.add_ptr m.local_metadata__tail_ptr7
	mov h.ack.retrieve_ptr m.local_metadata__pointer6
	mov h.ack.oldest_ptr h.recirc.first_ptr
	jmpneq LABEL_END_0 h.recirc.sender_kind 0x0
	mov h.ack.sequence 0x303
	jmp LABEL_END_0
	jmp LABEL_END_0
	LABEL_FALSE_0 :	mov m.MainControlT_Fetch_Admit_has_token 0x0
	regrd m.MainControlT_Fetch_Admit_match_token_tmp token 0x0
	jmpneq LABEL_END_108 m.MainControlT_Fetch_Admit_match_token_tmp h.falcon.token
	mov m.MainControlT_Fetch_Admit_has_token 0x1
	LABEL_END_108 :	jmpnv LABEL_FALSE_109 h.room
	add h.falcon.kind 0xFE
	mov m.MainControlT_Fetch_Admit_length h.udp.length
	add m.MainControlT_Fetch_Admit_length 0xFFBE
	jmp LABEL_END_109
	LABEL_FALSE_109 :	mov m.MainControlT_Fetch_Admit_length h.udp.length
	add m.MainControlT_Fetch_Admit_length 0xFFD0
	LABEL_END_109 :	mov m.MainControlT_Fetch_Admit_expected m.MainControlT_Fetch_Admit_length
	add m.MainControlT_Fetch_Admit_expected 0x1
	jmpneq LABEL_END_110 m.local_metadata__is_datagram3 0x1
	jmpneq LABEL_END_110 h.falcon.magic_and_version 0x466102
	jmpneq LABEL_FALSE_111 h.falcon.op 0x3
	jmpneq LABEL_END_110 h.falcon.kind 0x0
	mov m.MainControlT_Fetch_Admit_expected 0x20
	jmp LABEL_END_110
	jmp LABEL_END_110
	LABEL_FALSE_111 :	jmpneq LABEL_FALSE_113 h.falcon.op 0x1
	jmpneq LABEL_END_110 h.submit.priority_high 0x0
	jmpgt LABEL_END_110 h.submit.priority 0x3
	jmpneq LABEL_FALSE_115 h.falcon.kind 0x0
	jmpgt LABEL_END_110 h.falcon.count 0x20
	mov m.MainControlT_Fetch_Admit_expected h.falcon.count
	shl m.MainControlT_Fetch_Admit_expected 0x5
	jmp LABEL_END_110
	jmp LABEL_END_110
	LABEL_FALSE_115 :	jmpneq LABEL_END_110 h.falcon.kind 0x1
	jmpgt LABEL_END_110 h.falcon.count 0xB
	mov m.MainControlT_Fetch_Admit_expected h.falcon.count
	shl m.MainControlT_Fetch_Admit_expected 0x7
	jmp LABEL_END_110
	jmp LABEL_END_110
	LABEL_FALSE_113 :	jmpneq LABEL_END_110 h.falcon.kind 0x0
	jmpneq LABEL_FALSE_120 h.falcon.op 0x2
	jmpneq LABEL_TRUE_121 h.falcon.count 0x0
	jmpnv LABEL_END_110 h.room
	jmpneq LABEL_END_110 h.room.replaces 0x1
	LABEL_TRUE_121 :	mov m.MainControlT_Fetch_Admit_expected 0x0
	jmp LABEL_END_110
	jmp LABEL_END_110
	LABEL_FALSE_120 :	jmpeq LABEL_TRUE_122 h.falcon.op 0x5
	jmpeq LABEL_TRUE_122 h.falcon.op 0x4
	jmp LABEL_END_110
	LABEL_TRUE_122 :	mov m.MainControlT_Fetch_Admit_expected 0x0
	LABEL_END_110 :	jmpeq LABEL_FALSE_123 m.MainControlT_Fetch_Admit_length m.MainControlT_Fetch_Admit_expected
	regadd malformed m.local_metadata__target_input_port31 0x1
	jmp LABEL_END_0
	LABEL_FALSE_123 :	jmpneq LABEL_FALSE_124 m.MainControlT_Fetch_Admit_has_token 0x0
	regadd unauthorized m.local_metadata__target_input_port31 0x1
	jmp LABEL_END_0
	LABEL_FALSE_124 :	mov m.local_metadata__pass0 0x1
	validate h.recirc
	mov h.recirc.sender_kind h.falcon.kind
	mov h.recirc.sender_status h.falcon.status
	mov h.recirc.sender_addr h.ipv4.src
	mov h.recirc.sender_port h.udp.src
	mov h.recirc.sender_ticket h.falcon.ticket
	mov h.recirc.return_step 0x0
	mov h.recirc.swap_count 0x0
	mov h.recirc.waiters_left 0x2000
	validate h.ack
	mov h.ack.epoch 0x0
	mov h.ack.add_ptr 0x0
	mov h.ack.retrieve_ptr 0x0
	mov h.ack.sequence 0x0
	mov h.ack.oldest_ptr 0x0
	validate h.task
	validate h.detail
	mov h.detail.tags 0x0
	jmpneq LABEL_FALSE_125 h.falcon.op 0x1
	mov h.recirc.tasks_left h.falcon.count
	mov h.recirc.list_step 0x1
	mov h.recirc.list_priority h.submit.priority
	jmpneq LABEL_FALSE_126 h.falcon.count 0x0
	mov h.recirc.step 0x6
	jmp LABEL_END_0
	LABEL_FALSE_126 :	jmpneq LABEL_FALSE_127 h.falcon.kind 0x0
	mov h.recirc.step 0x1
	jmp LABEL_END_0
	LABEL_FALSE_127 :	mov h.recirc.step 0x1
	jmp LABEL_END_0
	LABEL_FALSE_125 :	jmpneq LABEL_FALSE_128 h.falcon.op 0x5
	mov h.recirc.step 0xA
	jmp LABEL_END_0
	LABEL_FALSE_128 :	jmpneq LABEL_FALSE_129 h.falcon.op 0x4
	mov h.recirc.step 0xB
	jmp LABEL_END_0
	LABEL_FALSE_129 :	mov h.recirc.executor_is_sender 0x1
	mov h.recirc.executor_addr h.ipv4.src
	mov h.recirc.executor_port h.udp.src
	mov h.recirc.executor_ticket h.falcon.ticket
	mov h.recirc.tasks_wanted h.falcon.count
	mov h.recirc.tasks_ahead h.request.ahead
	mov h.recirc.executor_node h.request.node
	mov h.recirc.executor_rack h.request.rack
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	mov h.recirc.missing_tags h.request.tags
	xor h.recirc.missing_tags 0xFFFFFFFFFFFFFFFF
	jmpneq LABEL_FALSE_130 h.falcon.count 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_0
	LABEL_FALSE_130 :	jmpnv LABEL_FALSE_131 h.room
	jmpeq LABEL_FALSE_131 h.room.scope 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_0
	LABEL_FALSE_131 :	mov h.recirc.step 0x2
	LABEL_END_0 :	jmpneq LABEL_FALSE_132 m.local_metadata__pass0 0x0
	drop
	jmp LABEL_END_132
	LABEL_FALSE_132 :	jmpneq LABEL_END_133 m.local_metadata__pass0 0x1
	mov h.ipv4.src h.ipv4.dst
	mov h.udp.src h.udp.dst
	validate h.call
	mov h.call.function 0x0
	mov h.call.need_sizes 0x0
	mov h.call.need_counts 0x0
	mov h.call.word3 0x0
	mov h.call.word4 0x0
	mov h.call.word5 0x0
	mov h.call.word6 0x0
	mov h.call.word7 0x0
	mov h.call.word8 0x0
	mov h.call.word9 0x0
	mov h.call.word10 0x0
	LABEL_END_133 :	regrd m.local_metadata__node_limit20 node_limit 0x0
	regrd m.local_metadata__rack_limit21 rack_limit 0x0
	jmpneq LABEL_FALSE_134 m.local_metadata__pass0 0x1
	jmpneq LABEL_FALSE_134 h.recirc.step 0x2
	regwr rack_of_node0 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node1 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node2 h.recirc.executor_node h.recirc.executor_rack
	jmp LABEL_END_134
	LABEL_FALSE_134 :	jmpeq LABEL_END_134 h.task.node0 0x0
	regrd m.local_metadata__rack022 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack123 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack224 rack_of_node2 h.task.node2
	LABEL_END_134 :	jmpneq LABEL_FALSE_136 m.local_metadata__pass0 0x1
	jmpneq LABEL_END_136 h.falcon.op 0x3
	jmpneq LABEL_END_136 h.falcon.kind 0x0
	regadd completed m.local_metadata__target_input_port31 0x1
	jmpeq LABEL_END_136 h.task.submitter_port 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply27 0x1
	mov m.local_metadata__reply_addr28 h.task.submitter_addr
	mov m.local_metadata__reply_port29 h.task.submitter_port
	mov m.local_metadata__reply_length30 0x50
	jmp LABEL_END_136
	jmp LABEL_END_136
	LABEL_FALSE_136 :	jmpeq LABEL_TRUE_139 h.recirc.step 0x1
	jmpeq LABEL_TRUE_139 h.recirc.step 0x9
	jmpneq LABEL_FALSE_140 h.recirc.step 0x6
	regadd rejected m.local_metadata__target_input_port31 h.recirc.tasks_left
	mov h.falcon.ticket h.recirc.sender_ticket
	mov h.falcon.count h.recirc.tasks_left
	mov m.local_metadata__reply_addr28 h.recirc.sender_addr
	mov m.local_metadata__reply_port29 h.recirc.sender_port
	mov h.falcon.op 0x81
	mov h.falcon.kind h.recirc.sender_kind
	invalidate h.task
	invalidate h.detail
	invalidate h.call
	mov h.recirc.step 0x0
	mov m.local_metadata__has_reply27 0x1
	jmpneq LABEL_FALSE_141 m.local_metadata__rack_limit21 0x0
	mov h.falcon.status 0x30
	jmp LABEL_END_141
	LABEL_FALSE_141 :	mov h.falcon.status 0x32
	LABEL_END_141 :	jmpneq LABEL_FALSE_142 h.recirc.sender_kind 0x0
	mov m.local_metadata__reply_length30 h.recirc.tasks_left
	shl m.local_metadata__reply_length30 0x5
	jmp LABEL_END_142
	LABEL_FALSE_142 :	mov m.local_metadata__reply_length30 h.recirc.tasks_left
	shl m.local_metadata__reply_length30 0x7
	LABEL_END_142 :	add m.local_metadata__reply_length30 0x30
	jmp LABEL_END_136
	LABEL_FALSE_140 :	jmpeq LABEL_TRUE_143 h.recirc.step 0x2
	jmpeq LABEL_TRUE_143 h.recirc.step 0x3
	jmpneq LABEL_FALSE_144 h.recirc.step 0x4
	mov h.recirc.queues_left h.recirc.priority
	mov h.recirc.step 0x2
	jmpneq LABEL_END_136 m.local_metadata__has_task1 0x0
	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task26 0x1
	jmp LABEL_END_136
	jmp LABEL_END_136
	LABEL_FALSE_144 :	jmpneq LABEL_FALSE_146 h.recirc.step 0xC
	jmplt LABEL_FALSE_147 h.recirc.mark 0x2
	mov h.recirc.step 0xD
	jmp LABEL_END_136
	LABEL_FALSE_147 :	jmpneq LABEL_FALSE_148 h.recirc.priority 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_136
	LABEL_FALSE_148 :	mov h.recirc.queues_left h.recirc.priority
	jmp LABEL_END_136
	LABEL_FALSE_146 :	jmpneq LABEL_FALSE_149 h.recirc.step 0xD
	jmpneq LABEL_FALSE_150 m.local_metadata__has_task1 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_136
	LABEL_FALSE_150 :	jmplt LABEL_FALSE_151 h.recirc.mark 0x2
	mov h.falcon.status 0x4
	mov m.local_metadata__returns_task26 0x1
	mov h.recirc.step 0xC
	jmp LABEL_END_136
	LABEL_FALSE_151 :	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task26 0x1
	mov h.recirc.step 0x0
	jmp LABEL_END_136
	LABEL_FALSE_149 :	jmpneq LABEL_FALSE_152 m.local_metadata__has_waiter2 0x1
	jmpeq LABEL_FALSE_152 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.step
	jmp LABEL_END_152
	LABEL_FALSE_152 :	jmpneq LABEL_FALSE_153 h.recirc.step 0xA
	mov h.recirc.queues_left 0x4
	mov h.recirc.return_step 0xC
	jmp LABEL_END_152
	LABEL_FALSE_153 :	mov h.recirc.return_step 0x0
	LABEL_END_152 :	jmpeq LABEL_TRUE_154 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_TRUE_154 h.recirc.tasks_wanted 0x0
	jmpneq LABEL_FALSE_155 h.recirc.step 0xA
	mov h.falcon.op 0x85
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply27 0x1
	mov m.local_metadata__reply_addr28 h.recirc.executor_addr
	mov m.local_metadata__reply_port29 h.recirc.executor_port
	mov m.local_metadata__reply_length30 0x30
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_136
	LABEL_FALSE_155 :	jmpeq LABEL_FALSE_156 h.recirc.executor_addr h.recirc.sender_addr
	mov h.recirc.step 0x2
	jmp LABEL_END_136
	LABEL_FALSE_156 :	jmpeq LABEL_FALSE_157 h.recirc.executor_port h.recirc.sender_port
	mov h.recirc.step 0x2
	jmp LABEL_END_136
	LABEL_FALSE_157 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_136
	LABEL_TRUE_154 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_136
	LABEL_TRUE_143 :	jmpneq LABEL_FALSE_158 m.local_metadata__has_task1 0x1
	mov m.local_metadata__is_eligible25 0x1
	jmpeq LABEL_END_159 h.recirc.mark 0x0
	mov m.MainControlT_tmp_9 h.detail.tags
	and m.MainControlT_tmp_9 h.recirc.missing_tags
	jmpeq LABEL_END_160 m.MainControlT_tmp_9 0x0
	mov m.local_metadata__is_eligible25 0x0
	LABEL_END_160 :	jmpneq LABEL_END_159 m.local_metadata__is_eligible25 0x0
	jmpeq LABEL_END_159 h.recirc.mark 0x21
	add h.recirc.mark 0x1
	LABEL_END_159 :	jmpneq LABEL_END_162 m.local_metadata__is_eligible25 0x1
	jmpeq LABEL_END_162 h.task.node0 0x0
	jmpgt LABEL_FALSE_163 m.local_metadata__node_limit20 h.task.skips
	mov m.local_metadata__node_limit20 0x0
	jmp LABEL_END_163
	LABEL_FALSE_163 :	sub m.local_metadata__node_limit20 h.task.skips
	LABEL_END_163 :	jmpgt LABEL_FALSE_164 m.local_metadata__rack_limit21 h.task.skips
	mov m.local_metadata__rack_limit21 0x0
	jmp LABEL_END_164
	LABEL_FALSE_164 :	sub m.local_metadata__rack_limit21 h.task.skips
	LABEL_END_164 :	jmpneq LABEL_FALSE_165 h.task.node0 h.recirc.executor_node
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x0
	jmp LABEL_END_165
	LABEL_FALSE_165 :	jmpneq LABEL_FALSE_166 h.task.node1 h.recirc.executor_node
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x0
	jmp LABEL_END_165
	LABEL_FALSE_166 :	jmpneq LABEL_FALSE_167 h.task.node2 h.recirc.executor_node
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x0
	jmp LABEL_END_165
	LABEL_FALSE_167 :	jmpneq LABEL_FALSE_168 h.recirc.executor_rack 0x0
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x2
	jmp LABEL_END_165
	LABEL_FALSE_168 :	jmpneq LABEL_FALSE_169 m.local_metadata__rack022 h.recirc.executor_rack
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x1
	jmp LABEL_END_165
	LABEL_FALSE_169 :	jmpneq LABEL_FALSE_170 m.local_metadata__rack123 h.recirc.executor_rack
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x1
	jmp LABEL_END_165
	LABEL_FALSE_170 :	jmpneq LABEL_FALSE_171 m.local_metadata__rack224 h.recirc.executor_rack
	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x1
	jmp LABEL_END_165
	LABEL_FALSE_171 :	mov m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x2
	LABEL_END_165 :	jmpneq LABEL_FALSE_172 m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x0
	regadd placed_node m.local_metadata__target_input_port31 0x1
	jmp LABEL_END_162
	LABEL_FALSE_172 :	jmpneq LABEL_FALSE_173 m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x1
	jmpneq LABEL_FALSE_173 m.local_metadata__node_limit20 0x0
	regadd placed_rack m.local_metadata__target_input_port31 0x1
	jmp LABEL_END_162
	LABEL_FALSE_173 :	jmpneq LABEL_FALSE_174 m.MainControlT_Decide_Serve_CheckPolicy_CheckLocality_locality 0x2
	jmpneq LABEL_FALSE_174 m.local_metadata__rack_limit21 0x0
	regadd placed_remote m.local_metadata__target_input_port31 0x1
	jmp LABEL_END_162
	LABEL_FALSE_174 :	mov m.local_metadata__is_eligible25 0x0
	mov m.MainControlT_tmp_10 h.recirc.tasks_passed
	sub m.MainControlT_tmp_10 h.recirc.tasks_passed_before
	jmpgt LABEL_END_162 m.MainControlT_tmp_10 0x7FFFFFFF
	add h.task.skips 0x1
	regadd skipped m.local_metadata__target_input_port31 0x1
	LABEL_END_162 :	jmpneq LABEL_FALSE_176 m.local_metadata__is_eligible25 0x1
	regadd dispatched m.local_metadata__target_input_port31 0x1
	add h.recirc.tasks_wanted 0xFFFF
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed_before h.recirc.tasks_passed
	mov h.recirc.tasks_passed 0x0
	mov h.falcon.status 0x30
	jmpneq LABEL_END_177 h.recirc.return_step 0x9
	mov h.recirc.return_step h.recirc.list_step
	LABEL_END_177 :	mov h.falcon.op 0x82
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply27 0x1
	mov m.local_metadata__reply_addr28 h.recirc.executor_addr
	mov m.local_metadata__reply_port29 h.recirc.executor_port
	mov m.local_metadata__reply_length30 0x50
	jmpeq LABEL_END_178 h.recirc.mark 0x0
	mov h.falcon.kind 0x1
	mov m.local_metadata__reply_length30 0xB0
	LABEL_END_178 :	jmpneq LABEL_FALSE_179 h.recirc.tasks_wanted 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_136
	LABEL_FALSE_179 :	mov h.recirc.step 0x2
	jmp LABEL_END_136
	LABEL_FALSE_176 :	jmpneq LABEL_FALSE_180 h.recirc.step 0x2
	jmpneq LABEL_FALSE_180 h.recirc.mark 0x21
	add h.recirc.swap_count 0x1
	mov h.falcon.status 0x4
	mov m.local_metadata__returns_task26 0x1
	jmp LABEL_END_136
	LABEL_FALSE_180 :	add h.recirc.swap_count 0x1
	add h.recirc.tasks_passed 0x1
	mov h.recirc.step 0x3
	jmp LABEL_END_136
	LABEL_FALSE_158 :	jmpneq LABEL_FALSE_181 h.recirc.step 0x3
	mov h.recirc.step 0x4
	jmp LABEL_END_136
	LABEL_FALSE_181 :	jmpneq LABEL_FALSE_182 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_FALSE_182 h.recirc.tasks_wanted 0x0
	regadd unparked m.local_metadata__target_input_port31 0x1
	jmp LABEL_END_182
	LABEL_FALSE_182 :	jmpneq LABEL_END_182 h.recirc.executor_is_sender 0x1
	mov h.falcon.status 0x30
	mov h.falcon.op 0x84
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply27 0x1
	mov m.local_metadata__reply_addr28 h.recirc.executor_addr
	mov m.local_metadata__reply_port29 h.recirc.executor_port
	mov m.local_metadata__reply_length30 0x30
	LABEL_END_182 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_136
	LABEL_TRUE_139 :	jmpneq LABEL_FALSE_184 m.local_metadata__has_task1 0x1
	regadd enqueued m.local_metadata__target_input_port31 0x1
	jmpneq LABEL_END_185 h.recirc.tasks_left 0x1
	mov h.recirc.list_step 0x6
	LABEL_END_185 :	add h.recirc.tasks_left 0xFFFF
	jmp LABEL_END_184
	LABEL_FALSE_184 :	jmpneq LABEL_END_184 h.recirc.step 0x1
	mov h.recirc.list_step 0x6
	LABEL_END_184 :	jmpneq LABEL_FALSE_187 m.local_metadata__has_waiter2 0x1
	mov h.recirc.step 0x2
	jmpneq LABEL_FALSE_188 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.list_step
	jmp LABEL_END_188
	LABEL_FALSE_188 :	mov h.recirc.return_step 0x9
	LABEL_END_188 :	mov m.local_metadata__is_eligible25 0x1
	mov m.MainControlT_tmp_8 h.recirc.new_task_tags
	and m.MainControlT_tmp_8 h.recirc.missing_tags
	jmpeq LABEL_END_189 m.MainControlT_tmp_8 0x0
	mov m.local_metadata__is_eligible25 0x0
	LABEL_END_189 :	jmpneq LABEL_END_136 m.local_metadata__is_eligible25 0x0
	mov h.recirc.queues_left 0x0
	jmp LABEL_END_136
	jmp LABEL_END_136
	LABEL_FALSE_187 :	mov h.recirc.step h.recirc.list_step
	LABEL_END_136 :	jmpneq LABEL_END_191 m.local_metadata__returns_task26 0x1
	regadd returned m.local_metadata__target_input_port31 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply27 0x1
	mov m.local_metadata__reply_addr28 h.task.submitter_addr
	mov m.local_metadata__reply_port29 h.task.submitter_port
	mov m.local_metadata__reply_length30 0x50
	LABEL_END_191 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_192 m.local_metadata__has_reply27 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr28
	mov h.ipv4.length m.local_metadata__reply_length30
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port29
	mov h.udp.length m.local_metadata__reply_length30
	LABEL_END_192 :	jmpeq LABEL_FALSE_193 h.recirc.step 0x0
	jmpneq LABEL_END_194 m.local_metadata__has_reply27 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_194 :	mov m.local_metadata__target_is_recirculating32 0x1
	recirculate
	jmp LABEL_END_132
	LABEL_FALSE_193 :	jmpneq LABEL_FALSE_195 m.local_metadata__has_reply27 0x1
	invalidate h.recirc
	jmp LABEL_END_132
	LABEL_FALSE_195 :	drop
	LABEL_END_132 :	emit h.ethernet
	emit h.ipv4
	emit h.udp
	emit h.falcon
	emit h.ack
	emit h.task
	emit h.detail
	emit h.call
	emit h.recirc
	emit h.payload_task
	emit h.payload_detail
	emit h.payload_call
	tx m.pna_main_output_metadata_output_port
}


