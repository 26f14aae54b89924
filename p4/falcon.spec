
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
	bit<32> arg0
	bit<32> arg1
	bit<32> arg2
	bit<64> arg3
}

struct room_t {
	bit<64> sizes
	bit<64> counts
	bit<8> scope
	bit<8> replaces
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
	bit<64> call0
	bit<64> call1
	bit<64> call2
	bit<64> call3
	bit<64> call4
	bit<64> call5
	bit<64> call6
	bit<64> call7
	bit<64> call8
	bit<64> call9
	bit<64> call10
}

struct recirc_t {
	bit<8> step
	bit<8> return_step
	bit<8> sender_kind
	bit<8> sender_status
	bit<16> sender_length
	bit<16> sender_port
	bit<32> sender_addr
	bit<32> sender_ticket
	bit<32> sender_priority
	bit<16> sender_count
	bit<32> last_sequence
	bit<8> is_duplicate
	bit<32> waiters_left
	bit<64> new_task_tags
	bit<64> new_task_sizes
	bit<64> new_task_counts
	bit<8> executor_is_sender
	bit<32> executor_addr
	bit<16> executor_port
	bit<32> executor_ticket
	bit<16> tasks_wanted
	bit<16> tasks_ahead
	bit<16> executor_node
	bit<16> executor_rack
	bit<64> missing_tags
	bit<64> free_sizes
	bit<64> free_counts
	bit<8> scope
	bit<8> replaces
	bit<8> passed_kinds
	bit<32> queues_left
	bit<32> priority
	bit<32> swap_ptr
	bit<32> swap_count
	bit<32> tasks_passed
	bit<32> tasks_passed_before
	bit<32> first_ptr
	bit<8> mark
}

header ethernet instanceof ethernet_t
header ipv4 instanceof ipv4_t
header udp instanceof udp_t
header falcon instanceof falcon_t
header room instanceof room_t
header task instanceof task_t
header detail instanceof detail_t
header recirc instanceof recirc_t
header payload_task instanceof task_t
header payload_detail instanceof detail_t

struct metadata_t {
	bit<32> pna_main_parser_input_metadata_pass
	bit<32> pna_main_input_metadata_input_port
	bit<32> local_metadata_input_port
	bit<8> local_metadata_has_reply
	bit<8> local_metadata_shared_flag
	bit<8> local_metadata_locality
	bit<32> local_metadata_occupancy
	bit<32> local_metadata_shared32_a
	bit<32> local_metadata_pointer
	bit<32> local_metadata_index
	bit<8> local_metadata_shared8
	bit<16> local_metadata_shared16
	bit<32> local_metadata_shared32_b
	bit<64> local_metadata_shared64
	bit<32> pna_main_output_metadata_output_port
	bit<64> MainControlT_tmp
	bit<32> MainControlT_tmp_0
	bit<64> MainControlT_tmp_1
	bit<64> MainControlT_tmp_2
	bit<64> MainControlT_tmp_3
	bit<32> MainControlT_tmp_4
	bit<32> MainControlT_tmp_5
	bit<64> MainControlT_tmp_6
	bit<32> MainControlT_tmp_7
	bit<16> MainControlT_tmp_8
	bit<16> MainControlT_tmp_9
	bit<32> MainControlT_tmp_10
	bit<32> MainControlT_tmp_11
	bit<32> MainControlT_tmp_13
	bit<32> MainControlT_tmp_14
	bit<32> MainControlT_tmp_15
	bit<32> MainControlT_tmp_16
	bit<32> MainControlT_tmp_18
	bit<32> MainControlT_tmp_19
	bit<32> MainControlT_tmp_20
	bit<32> MainControlT_tmp_21
	bit<32> MainControlT_tmp_22
	bit<32> MainControlT_tmp_23
	bit<32> MainControlT_tmp_24
	bit<32> MainControlT_tmp_25
	bit<32> MainControlT_tmp_26
	bit<32> MainControlT_tmp_27
	bit<32> MainControlT_tmp_28
	bit<64> MainControlT_tmp_30
	bit<64> MainControlT_tmp_32
	bit<32> MainControlT_tmp_33
	bit<64> MainControlT_tmp_34
	bit<64> MainControlT_tmp_35
	bit<64> MainControlT_tmp_36
	bit<32> MainControlT_tmp_37
	bit<32> MainControlT_tmp_38
	bit<32> MainControlT_tmp_40
	bit<32> MainControlT_tmp_41
	bit<32> MainControlT_tmp_42
	bit<32> MainControlT_tmp_43
	bit<32> MainControlT_tmp_44
	bit<8> mirrorSlot
	bit<16> mirrorSession
}
metadata instanceof metadata_t

regarray token size 0x1 initval 0
regarray malformed size 0x1 initval 0x0
regarray unauthorized size 0x1 initval 0x0
regarray queue_limit size 0x1 initval 0x20000
regarray queued_3 size 0x1 initval 0
regarray queued_2 size 0x1 initval 0
regarray queued_1 size 0x1 initval 0
regarray queued size 0x1 initval 0
regarray add_ptr size 0x4 initval 0
regarray retrieve_ptr size 0x4 initval 0
regarray task_mark size 0x80000 initval 0
regarray task_first_ptr size 0x80000 initval 0
regarray task_job size 0x80000 initval 0
regarray task_serial size 0x80000 initval 0
regarray task_submitter_addr size 0x80000 initval 0
regarray task_submitter_port size 0x80000 initval 0
regarray task_claim_port size 0x80000 initval 0
regarray task_node0 size 0x80000 initval 0
regarray task_node1 size 0x80000 initval 0
regarray task_node2 size 0x80000 initval 0
regarray task_skips size 0x80000 initval 0
regarray task_tags size 0x80000 initval 0
regarray task_call0 size 0x80000 initval 0
regarray task_call1 size 0x80000 initval 0
regarray task_call2 size 0x80000 initval 0
regarray task_call3 size 0x80000 initval 0
regarray task_call4 size 0x80000 initval 0
regarray task_call5 size 0x80000 initval 0
regarray task_call6 size 0x80000 initval 0
regarray task_call7 size 0x80000 initval 0
regarray task_call8 size 0x80000 initval 0
regarray task_call9 size 0x80000 initval 0
regarray task_call10 size 0x80000 initval 0
regarray rack_of_node0 size 0x10000 initval 0
regarray rack_of_node1 size 0x10000 initval 0
regarray rack_of_node2 size 0x10000 initval 0
regarray node_limit size 0x1 initval 0
regarray rack_limit size 0x1 initval 0
regarray waiters size 0x1 initval 0
regarray waiter_add_ptr size 0x1 initval 0
regarray waiter_retrieve_ptr size 0x1 initval 0
regarray waiter_addr size 0x10000 initval 0
regarray waiter_port size 0x10000 initval 0
regarray waiter_ticket size 0x10000 initval 0
regarray waiter_wanted size 0x10000 initval 0
regarray waiter_node size 0x10000 initval 0
regarray waiter_rack size 0x10000 initval 0
regarray waiter_missing_tags size 0x10000 initval 0
regarray waiter_sizes size 0x10000 initval 0
regarray waiter_counts size 0x10000 initval 0
regarray waiter_scope size 0x10000 initval 0
regarray waiting_slots size 0x1 initval 0
regarray replacer_addr size 0x10000 initval 0
regarray replacer_ticket size 0x10000 initval 0
regarray epoch size 0x1 initval 0
regarray call_sequence size 0x10000 initval 0
regarray enqueued size 0x1 initval 0x0
regarray rejected size 0x1 initval 0x0
regarray repeated size 0x1 initval 0x0
regarray skipped size 0x1 initval 0x0
regarray placed_node size 0x1 initval 0x0
regarray placed_rack size 0x1 initval 0x0
regarray placed_remote size 0x1 initval 0x0
regarray dispatched size 0x1 initval 0x0
regarray completed size 0x1 initval 0x0
regarray returned size 0x1 initval 0x0
regarray unparked size 0x1 initval 0x0
regarray direction size 0x100 initval 0
apply {
	rx m.pna_main_input_metadata_input_port
	extract h.ethernet
	extract h.ipv4
	extract h.udp
	extract h.falcon
	recircid m.pna_main_parser_input_metadata_pass
	jmpeq FALCONPARSER_PARSE_FIRST_PASS m.pna_main_parser_input_metadata_pass 0x0
	extract h.task
	extract h.detail
	extract h.recirc
	jmpeq FALCONPARSER_PARSE_REST_OF_LIST h.recirc.step 0x1
	jmpeq FALCONPARSER_PARSE_BRIEF_PAYLOAD h.recirc.step 0x7
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_REST_OF_LIST :	jmpeq FALCONPARSER_PARSE_BRIEF_PAYLOAD h.recirc.sender_kind 0x0
	jmp FALCONPARSER_PARSE_FULL_PAYLOAD
	FALCONPARSER_PARSE_FIRST_PASS :	jmpeq FALCONPARSER_PARSE_REQUEST h.falcon.op 0x2
	jmpeq FALCONPARSER_PARSE_COMPLETE h.falcon.op 0x3
	jmpeq FALCONPARSER_PARSE_SUBMIT h.falcon.op 0x1
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_SUBMIT :	jmpeq FALCONPARSER_ACCEPT h.falcon.count 0x0
	jmpeq FALCONPARSER_PARSE_BRIEF_PAYLOAD h.falcon.kind 0x0
	FALCONPARSER_PARSE_FULL_PAYLOAD :	extract h.payload_task
	extract h.payload_detail
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_REQUEST :	jmpeq FALCONPARSER_PARSE_ROOM h.falcon.kind 0x2
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_ROOM :	extract h.room
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_COMPLETE :	jmpeq FALCONPARSER_PARSE_ROOM_AND_TASK h.falcon.kind 0x2
	jmpeq FALCONPARSER_PARSE_ROOM_AND_RESULTS h.falcon.kind 0x3
	jmpeq FALCONPARSER_PARSE_COMPLETED_TASK h.falcon.kind 0x0
	jmp FALCONPARSER_PARSE_BRIEF_PAYLOAD
	FALCONPARSER_PARSE_ROOM_AND_TASK :	extract h.room
	FALCONPARSER_PARSE_COMPLETED_TASK :	extract h.task
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSE_ROOM_AND_RESULTS :	extract h.room
	FALCONPARSER_PARSE_BRIEF_PAYLOAD :	extract h.payload_task
	FALCONPARSER_ACCEPT :	mov m.local_metadata_input_port m.pna_main_input_metadata_input_port
	mov m.local_metadata_has_reply 0x0
	mov m.local_metadata_shared_flag 0x0
	jmpnv LABEL_FALSE h.recirc
	jmp LABEL_END
	LABEL_FALSE :	regrd m.local_metadata_shared64 token 0x0
	validate h.recirc
	mov h.recirc.step 0x0
	mov h.recirc.return_step 0x0
	jmpneq LABEL_END_0 h.ethernet.ethertype 0x800
	jmpneq LABEL_END_0 h.ipv4.version_ihl 0x45
	jmpneq LABEL_END_0 h.ipv4.protocol 0x11
	jmpneq LABEL_END_0 h.falcon.magic_and_version 0x466102
	mov h.recirc.free_sizes 0x8000008000010000
	mov h.recirc.free_counts 0x8080808080808080
	mov h.recirc.scope 0x0
	mov h.recirc.replaces 0x0
	jmpnv LABEL_END_1 h.room
	jmplt LABEL_END_1 h.udp.length 0x42
	mov h.recirc.free_sizes h.room.sizes
	or h.recirc.free_sizes 0x8000008000010000
	mov h.recirc.free_counts h.room.counts
	or h.recirc.free_counts 0x8080808080808080
	mov h.recirc.scope h.room.scope
	mov h.recirc.replaces h.room.replaces
	add h.falcon.kind 0xFE
	add h.udp.length 0xFFEE
	invalidate h.room
	LABEL_END_1 :	jmpneq LABEL_FALSE_2 h.falcon.kind 0x0
	mov m.local_metadata_shared16 0x30
	jmpneq LABEL_FALSE_3 h.falcon.op 0x3
	mov m.local_metadata_shared16 0x50
	mov h.recirc.step 0x8
	jmp LABEL_END_2
	LABEL_FALSE_3 :	jmpneq LABEL_FALSE_4 h.falcon.op 0x2
	jmpneq LABEL_TRUE_5 h.falcon.count 0x0
	jmpeq LABEL_TRUE_5 h.recirc.replaces 0x1
	jmp LABEL_END_2
	LABEL_TRUE_5 :	mov h.recirc.step 0x5
	jmp LABEL_END_2
	LABEL_FALSE_4 :	jmpneq LABEL_FALSE_6 h.falcon.op 0x1
	jmpgt LABEL_END_2 h.falcon.count 0x20
	mov m.MainControlT_tmp_8 h.falcon.count
	shl m.MainControlT_tmp_8 0x5
	mov m.local_metadata_shared16 m.MainControlT_tmp_8
	add m.local_metadata_shared16 0x30
	mov h.recirc.step 0x1
	jmp LABEL_END_2
	jmp LABEL_END_2
	LABEL_FALSE_6 :	jmpneq LABEL_FALSE_8 h.falcon.op 0x5
	mov h.recirc.step 0xA
	jmp LABEL_END_2
	LABEL_FALSE_8 :	jmpneq LABEL_END_2 h.falcon.op 0x4
	mov h.recirc.step 0xB
	jmp LABEL_END_2
	LABEL_FALSE_2 :	jmpneq LABEL_END_2 h.falcon.kind 0x1
	mov m.local_metadata_shared16 h.udp.length
	jmpneq LABEL_FALSE_11 h.falcon.op 0x1
	jmpgt LABEL_FALSE_11 h.falcon.count 0xB
	mov m.MainControlT_tmp_9 h.falcon.count
	shl m.MainControlT_tmp_9 0x7
	mov m.local_metadata_shared16 m.MainControlT_tmp_9
	add m.local_metadata_shared16 0x30
	mov h.recirc.step 0x1
	jmp LABEL_END_2
	LABEL_FALSE_11 :	jmpneq LABEL_END_2 h.falcon.op 0x3
	jmplt LABEL_END_2 h.udp.length 0x50
	mov h.recirc.step 0x7
	jmpneq LABEL_TRUE_13 h.falcon.count 0x0
	jmpeq LABEL_TRUE_13 h.recirc.replaces 0x1
	jmp LABEL_END_2
	LABEL_TRUE_13 :	mov h.recirc.step 0x5
	mov h.recirc.return_step 0x7
	LABEL_END_2 :	jmpeq LABEL_FALSE_14 h.udp.length m.local_metadata_shared16
	mov h.recirc.step 0x0
	jmp LABEL_END_0
	LABEL_FALSE_14 :	jmpneq LABEL_END_0 h.recirc.step 0x1
	jmplt LABEL_FALSE_16 h.falcon.arg0 0x4
	mov h.recirc.step 0x0
	jmp LABEL_END_0
	LABEL_FALSE_16 :	jmpneq LABEL_FALSE_17 h.falcon.count 0x0
	mov h.recirc.step 0x6
	jmp LABEL_END_0
	LABEL_FALSE_17 :	jmpneq LABEL_END_0 h.falcon.kind 0x1
	mov h.recirc.step 0xE
	LABEL_END_0 :	jmpneq LABEL_FALSE_19 h.recirc.step 0x0
	regadd malformed m.local_metadata_input_port 0x1
	jmp LABEL_END
	LABEL_FALSE_19 :	jmpeq LABEL_FALSE_20 h.falcon.token m.local_metadata_shared64
	mov h.recirc.step 0x0
	regadd unauthorized m.local_metadata_input_port 0x1
	jmp LABEL_END
	LABEL_FALSE_20 :	mov h.recirc.sender_kind h.falcon.kind
	mov h.recirc.sender_status h.falcon.status
	mov h.recirc.sender_length h.udp.length
	mov h.recirc.sender_addr h.ipv4.src
	mov h.recirc.sender_port h.udp.src
	mov h.recirc.sender_ticket h.falcon.ticket
	mov h.recirc.sender_priority h.falcon.arg0
	mov h.recirc.sender_count h.falcon.count
	mov h.recirc.waiters_left 0x10000
	mov h.recirc.swap_count 0x0
	mov h.recirc.last_sequence 0x0
	mov h.recirc.is_duplicate 0x0
	mov h.ipv4.src h.ipv4.dst
	mov h.udp.src h.udp.dst
	validate h.task
	validate h.detail
	LABEL_END :	jmpneq LABEL_FALSE_21 h.recirc.step 0x1
	regrd m.local_metadata_shared32_a queue_limit 0x0
	mov h.recirc.priority h.recirc.sender_priority
	jmpneq LABEL_FALSE_22 h.recirc.sender_priority 0x0
	regrd m.local_metadata_occupancy queued 0x0
	jmplt LABEL_TRUE_23 m.local_metadata_occupancy m.local_metadata_shared32_a
	jmp LABEL_END_22
	LABEL_TRUE_23 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_22
	LABEL_FALSE_22 :	jmpneq LABEL_FALSE_24 h.recirc.sender_priority 0x1
	regrd m.local_metadata_occupancy queued_1 0x0
	jmplt LABEL_TRUE_25 m.local_metadata_occupancy m.local_metadata_shared32_a
	jmp LABEL_END_22
	LABEL_TRUE_25 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued_1 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_22
	LABEL_FALSE_24 :	jmpneq LABEL_FALSE_26 h.recirc.sender_priority 0x2
	regrd m.local_metadata_occupancy queued_2 0x0
	jmplt LABEL_TRUE_27 m.local_metadata_occupancy m.local_metadata_shared32_a
	jmp LABEL_END_22
	LABEL_TRUE_27 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued_2 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_22
	LABEL_FALSE_26 :	regrd m.local_metadata_occupancy queued_3 0x0
	jmplt LABEL_TRUE_28 m.local_metadata_occupancy m.local_metadata_shared32_a
	jmp LABEL_END_22
	LABEL_TRUE_28 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued_3 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_22 :	jmpneq LABEL_END_29 m.local_metadata_shared_flag 0x1
	jmpneq LABEL_FALSE_30 h.recirc.sender_status 0x2
	regrd m.local_metadata_pointer retrieve_ptr h.recirc.priority
	add m.local_metadata_pointer 0xFFFFFFFF
	regwr retrieve_ptr h.recirc.priority m.local_metadata_pointer
	mov h.recirc.first_ptr m.local_metadata_pointer
	add h.recirc.first_ptr 0xC0000000
	jmp LABEL_END_30
	LABEL_FALSE_30 :	regrd m.local_metadata_pointer add_ptr h.recirc.priority
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr add_ptr h.recirc.priority m.local_metadata_shared32_b
	mov h.recirc.first_ptr m.local_metadata_pointer
	LABEL_END_30 :	mov m.MainControlT_tmp_10 h.recirc.sender_priority
	shl m.MainControlT_tmp_10 0x11
	mov m.MainControlT_tmp_11 m.local_metadata_pointer
	and m.MainControlT_tmp_11 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_10
	or m.local_metadata_index m.MainControlT_tmp_11
	mov h.recirc.mark h.recirc.sender_kind
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	regwr task_mark m.local_metadata_index h.recirc.mark
	regwr task_first_ptr m.local_metadata_index h.recirc.first_ptr
	regwr task_job m.local_metadata_index h.payload_task.job
	regwr task_serial m.local_metadata_index h.payload_task.serial
	regwr task_submitter_addr m.local_metadata_index h.payload_task.submitter_addr
	regwr task_submitter_port m.local_metadata_index h.payload_task.submitter_port
	regwr task_claim_port m.local_metadata_index h.payload_task.claim_port
	regwr task_node0 m.local_metadata_index h.payload_task.node0
	regwr task_node1 m.local_metadata_index h.payload_task.node1
	regwr task_node2 m.local_metadata_index h.payload_task.node2
	regwr task_skips m.local_metadata_index h.payload_task.skips
	mov h.recirc.new_task_tags 0x0
	mov h.recirc.new_task_sizes 0x0
	mov h.recirc.new_task_counts 0x0
	jmpneq LABEL_END_31 h.recirc.sender_kind 0x1
	regwr task_tags m.local_metadata_index h.payload_detail.tags
	regwr task_call0 m.local_metadata_index h.payload_detail.call0
	regwr task_call1 m.local_metadata_index h.payload_detail.call1
	regwr task_call2 m.local_metadata_index h.payload_detail.call2
	regwr task_call3 m.local_metadata_index h.payload_detail.call3
	regwr task_call4 m.local_metadata_index h.payload_detail.call4
	regwr task_call5 m.local_metadata_index h.payload_detail.call5
	regwr task_call6 m.local_metadata_index h.payload_detail.call6
	regwr task_call7 m.local_metadata_index h.payload_detail.call7
	regwr task_call8 m.local_metadata_index h.payload_detail.call8
	regwr task_call9 m.local_metadata_index h.payload_detail.call9
	regwr task_call10 m.local_metadata_index h.payload_detail.call10
	mov h.recirc.new_task_tags h.payload_detail.tags
	jmpneq LABEL_END_31 h.payload_detail.call0 0x0
	mov h.recirc.new_task_sizes h.payload_detail.call1
	mov h.recirc.new_task_counts h.payload_detail.call2
	LABEL_END_31 :	invalidate h.payload_task
	invalidate h.payload_detail
	LABEL_END_29 :	jmpneq LABEL_FALSE_33 m.local_metadata_shared_flag 0x1
	add h.recirc.sender_count 0xFFFF
	mov h.recirc.waiters_left 0x10000
	mov m.local_metadata_shared_flag 0x0
	regrd m.local_metadata_occupancy waiters 0x0
	jmpeq LABEL_END_34 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr waiters 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_34 :	jmpneq LABEL_END_35 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer waiter_retrieve_ptr 0x0
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr waiter_retrieve_ptr 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regrd h.recirc.executor_addr waiter_addr m.local_metadata_index
	regrd h.recirc.executor_port waiter_port m.local_metadata_index
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata_index
	regrd h.recirc.executor_node waiter_node m.local_metadata_index
	regrd h.recirc.executor_rack waiter_rack m.local_metadata_index
	regrd h.recirc.missing_tags waiter_missing_tags m.local_metadata_index
	regrd h.recirc.free_sizes waiter_sizes m.local_metadata_index
	regrd h.recirc.free_counts waiter_counts m.local_metadata_index
	regrd h.recirc.scope waiter_scope m.local_metadata_index
	regrd m.local_metadata_shared32_b waiting_slots 0x0
	sub m.local_metadata_shared32_b h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.local_metadata_shared32_b
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.passed_kinds 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	regrd m.local_metadata_shared32_a replacer_addr h.recirc.executor_port
	regrd m.local_metadata_shared32_b replacer_ticket h.recirc.executor_port
	sub m.local_metadata_shared32_b h.recirc.executor_ticket
	add m.local_metadata_shared32_b 0xFFFFFFFF
	jmpneq LABEL_END_36 m.local_metadata_shared32_a h.recirc.executor_addr
	jmplt LABEL_TRUE_37 m.local_metadata_shared32_b 0x7FFFFFFF
	jmp LABEL_END_36
	LABEL_TRUE_37 :	mov h.recirc.tasks_wanted 0x0
	mov h.recirc.queues_left 0x0
	LABEL_END_36 :	jmplt LABEL_TRUE_38 m.local_metadata_occupancy 0x10000
	jmp LABEL_END_38
	LABEL_TRUE_38 :	mov h.recirc.waiters_left m.local_metadata_occupancy
	LABEL_END_38 :	add h.recirc.waiters_left 0xFFFFFFFF
	LABEL_END_35 :	jmpneq LABEL_FALSE_39 m.local_metadata_shared_flag 0x0
	mov h.recirc.step 0x1
	jmpneq LABEL_END_39 h.recirc.sender_count 0x0
	mov h.recirc.step 0x6
	jmp LABEL_END_39
	jmp LABEL_END_39
	LABEL_FALSE_39 :	mov m.local_metadata_shared8 0x1
	mov m.local_metadata_shared64 0x8000008000010000
	jmpeq LABEL_END_41 h.recirc.new_task_sizes 0x0
	mov m.local_metadata_shared64 h.recirc.free_sizes
	sub m.local_metadata_shared64 h.recirc.new_task_sizes
	LABEL_END_41 :	and m.local_metadata_shared64 0x8000008000010000
	jmpeq LABEL_END_42 m.local_metadata_shared64 0x8000008000010000
	mov m.local_metadata_shared8 0x0
	LABEL_END_42 :	mov m.local_metadata_shared64 0x8080808080808080
	jmpeq LABEL_END_43 h.recirc.new_task_counts 0x0
	mov m.local_metadata_shared64 h.recirc.free_counts
	sub m.local_metadata_shared64 h.recirc.new_task_counts
	LABEL_END_43 :	and m.local_metadata_shared64 0x8080808080808080
	jmpeq LABEL_END_44 m.local_metadata_shared64 0x8080808080808080
	mov m.local_metadata_shared8 0x0
	LABEL_END_44 :	jmpeq LABEL_END_45 h.recirc.scope 0x0
	jmpneq LABEL_END_45 h.recirc.new_task_sizes 0x0
	mov m.local_metadata_shared8 0x0
	LABEL_END_45 :	mov m.local_metadata_shared64 h.recirc.new_task_tags
	and m.local_metadata_shared64 h.recirc.missing_tags
	mov m.MainControlT_tmp h.recirc.new_task_tags
	and m.MainControlT_tmp h.recirc.missing_tags
	jmpeq LABEL_TRUE_46 m.local_metadata_shared8 0x0
	jmpneq LABEL_TRUE_46 m.MainControlT_tmp 0x0
	jmp LABEL_END_46
	LABEL_TRUE_46 :	mov h.recirc.queues_left 0x0
	LABEL_END_46 :	mov h.recirc.step 0x2
	mov h.recirc.return_step 0x9
	jmpneq LABEL_END_39 h.recirc.waiters_left 0x0
	mov h.recirc.return_step 0x1
	jmpneq LABEL_END_39 h.recirc.sender_count 0x0
	mov h.recirc.return_step 0x6
	LABEL_END_39 :	regadd enqueued m.local_metadata_input_port 0x1
	jmp LABEL_END_21
	LABEL_FALSE_33 :	mov h.recirc.step 0x6
	jmp LABEL_END_21
	LABEL_FALSE_21 :	jmpeq LABEL_TRUE_49 h.recirc.step 0x2
	jmpeq LABEL_TRUE_49 h.recirc.step 0x3
	jmpneq LABEL_FALSE_50 h.recirc.step 0x5
	mov h.recirc.executor_is_sender 0x1
	mov h.recirc.executor_addr h.recirc.sender_addr
	mov h.recirc.executor_port h.recirc.sender_port
	mov h.recirc.executor_ticket h.recirc.sender_ticket
	mov h.recirc.tasks_wanted h.recirc.sender_count
	mov m.MainControlT_tmp_18 h.falcon.arg0
	and m.MainControlT_tmp_18 0xFFFF
	mov m.MainControlT_tmp_19 m.MainControlT_tmp_18
	and m.MainControlT_tmp_19 0xFFFF
	mov m.MainControlT_tmp_20 m.MainControlT_tmp_19
	and m.MainControlT_tmp_20 0xFFFF
	mov h.recirc.tasks_ahead m.MainControlT_tmp_20
	mov m.MainControlT_tmp_21 h.falcon.arg1
	and m.MainControlT_tmp_21 0xFFFF
	mov m.MainControlT_tmp_22 m.MainControlT_tmp_21
	and m.MainControlT_tmp_22 0xFFFF
	mov m.MainControlT_tmp_23 m.MainControlT_tmp_22
	and m.MainControlT_tmp_23 0xFFFF
	mov h.recirc.executor_node m.MainControlT_tmp_23
	mov m.MainControlT_tmp_24 h.falcon.arg2
	and m.MainControlT_tmp_24 0xFFFF
	mov m.MainControlT_tmp_25 m.MainControlT_tmp_24
	and m.MainControlT_tmp_25 0xFFFF
	mov m.MainControlT_tmp_26 m.MainControlT_tmp_25
	and m.MainControlT_tmp_26 0xFFFF
	mov h.recirc.executor_rack m.MainControlT_tmp_26
	mov h.recirc.missing_tags h.falcon.arg3
	xor h.recirc.missing_tags 0xFFFFFFFFFFFFFFFF
	regwr rack_of_node0 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node1 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node2 h.recirc.executor_node h.recirc.executor_rack
	jmpneq LABEL_END_51 h.recirc.replaces 0x1
	regwr replacer_addr h.recirc.executor_port h.recirc.executor_addr
	regwr replacer_ticket h.recirc.executor_port h.recirc.executor_ticket
	LABEL_END_51 :	mov h.recirc.passed_kinds 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	mov h.recirc.step 0x2
	jmpneq LABEL_END_21 h.recirc.sender_count 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_21
	jmp LABEL_END_21
	LABEL_FALSE_50 :	jmpneq LABEL_FALSE_53 h.recirc.step 0x6
	mov h.recirc.priority h.recirc.sender_priority
	regrd m.local_metadata_shared32_a add_ptr h.recirc.priority
	regrd m.local_metadata_pointer retrieve_ptr h.recirc.priority
	mov h.recirc.mark 0x0
	mov h.recirc.first_ptr m.local_metadata_pointer
	jmpeq LABEL_END_54 m.local_metadata_pointer m.local_metadata_shared32_a
	mov m.MainControlT_tmp_27 h.recirc.sender_priority
	shl m.MainControlT_tmp_27 0x11
	mov m.MainControlT_tmp_28 m.local_metadata_pointer
	and m.MainControlT_tmp_28 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_27
	or m.local_metadata_index m.MainControlT_tmp_28
	regrd h.recirc.mark task_mark m.local_metadata_index
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata_index
	LABEL_END_54 :	mov h.falcon.arg1 m.local_metadata_shared32_a
	mov h.falcon.arg2 m.local_metadata_pointer
	mov m.local_metadata_shared64 h.recirc.last_sequence
	mov m.local_metadata_shared64 h.recirc.last_sequence
	shl m.local_metadata_shared64 0x20
	mov h.falcon.arg3 h.recirc.first_ptr
	mov m.MainControlT_tmp_30 h.recirc.first_ptr
	mov m.MainControlT_tmp_32 h.recirc.last_sequence
	shl m.MainControlT_tmp_32 0x20
	mov h.falcon.arg3 m.MainControlT_tmp_30
	or h.falcon.arg3 m.MainControlT_tmp_32
	mov h.falcon.status 0x0
	regrd m.local_metadata_shared16 rack_limit 0x0
	jmpeq LABEL_END_55 m.local_metadata_shared16 0x0
	mov h.falcon.status 0x2
	LABEL_END_55 :	regrd h.falcon.arg0 epoch 0x0
	mov m.local_metadata_shared32_b h.recirc.sender_count
	jmpneq LABEL_FALSE_56 h.recirc.is_duplicate 0x0
	regadd rejected m.local_metadata_input_port m.local_metadata_shared32_b
	jmp LABEL_END_56
	LABEL_FALSE_56 :	regadd repeated m.local_metadata_input_port m.local_metadata_shared32_b
	LABEL_END_56 :	mov h.falcon.ticket h.recirc.sender_ticket
	mov h.falcon.count h.recirc.sender_count
	mov m.local_metadata_shared16 h.recirc.sender_count
	shl m.local_metadata_shared16 0x5
	jmpneq LABEL_END_57 h.recirc.sender_kind 0x1
	mov m.local_metadata_shared16 h.recirc.sender_count
	shl m.local_metadata_shared16 0x7
	LABEL_END_57 :	add m.local_metadata_shared16 0x30
	invalidate h.task
	invalidate h.detail
	mov h.falcon.op 0x81
	mov h.falcon.kind h.recirc.sender_kind
	mov h.ipv4.dst h.recirc.sender_addr
	mov h.udp.dst h.recirc.sender_port
	mov h.udp.length m.local_metadata_shared16
	mov m.local_metadata_has_reply 0x1
	mov h.recirc.step 0x0
	jmp LABEL_END_21
	LABEL_FALSE_53 :	jmpneq LABEL_FALSE_58 h.recirc.step 0xE
	regrd m.local_metadata_shared32_b epoch 0x0
	mov m.local_metadata_shared64 h.payload_task.job
	and m.local_metadata_shared64 0xFFFF
	regrd h.recirc.last_sequence call_sequence m.local_metadata_shared64
	mov h.recirc.step 0x1
	jmpneq LABEL_END_21 h.falcon.status 0x1
	mov h.recirc.is_duplicate 0x1
	mov h.recirc.step 0x6
	mov m.local_metadata_shared32_a h.falcon.arg2
	sub m.local_metadata_shared32_a h.recirc.last_sequence
	mov m.MainControlT_tmp_33 h.falcon.arg2
	sub m.MainControlT_tmp_33 h.recirc.last_sequence
	mov m.local_metadata_shared32_a m.MainControlT_tmp_33
	add m.local_metadata_shared32_a 0xFFFFFFFF
	jmpneq LABEL_END_21 h.falcon.arg1 m.local_metadata_shared32_b
	mov m.MainControlT_tmp_4 h.falcon.arg2
	sub m.MainControlT_tmp_4 h.recirc.last_sequence
	mov m.MainControlT_tmp_5 m.MainControlT_tmp_4
	add m.MainControlT_tmp_5 0xFFFFFFFF
	jmplt LABEL_TRUE_61 m.MainControlT_tmp_5 0x7FFFFFFF
	jmp LABEL_END_21
	LABEL_TRUE_61 :	mov h.recirc.last_sequence h.falcon.arg2
	regwr call_sequence m.local_metadata_shared64 h.recirc.last_sequence
	mov h.recirc.is_duplicate 0x0
	mov h.recirc.step 0x1
	jmp LABEL_END_21
	jmp LABEL_END_21
	LABEL_FALSE_58 :	jmpneq LABEL_FALSE_62 h.recirc.step 0x7
	mov m.MainControlT_tmp_34 h.payload_task.serial
	and m.MainControlT_tmp_34 0xFFFFFFFF
	mov m.MainControlT_tmp_35 m.MainControlT_tmp_34
	and m.MainControlT_tmp_35 0xFFFFFFFF
	mov m.MainControlT_tmp_36 m.MainControlT_tmp_35
	and m.MainControlT_tmp_36 0xFFFFFFFF
	regadd completed m.local_metadata_input_port m.MainControlT_tmp_36
	mov h.falcon.status h.recirc.sender_status
	mov h.falcon.count 0x0
	invalidate h.task
	invalidate h.detail
	mov h.falcon.op 0x83
	mov h.falcon.kind h.recirc.sender_kind
	mov h.ipv4.dst h.payload_task.submitter_addr
	mov h.udp.dst h.payload_task.submitter_port
	mov h.udp.length h.recirc.sender_length
	mov m.local_metadata_has_reply 0x1
	mov h.recirc.step 0x0
	jmp LABEL_END_21
	LABEL_FALSE_62 :	jmpneq LABEL_FALSE_63 h.recirc.step 0x8
	regadd completed m.local_metadata_input_port 0x1
	jmpeq LABEL_END_64 h.task.submitter_port 0x0
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.submitter_addr
	mov h.udp.dst h.task.submitter_port
	mov h.udp.length 0x50
	mov m.local_metadata_has_reply 0x1
	LABEL_END_64 :	mov h.recirc.step 0x0
	jmpneq LABEL_TRUE_65 h.recirc.sender_count 0x0
	jmpeq LABEL_TRUE_65 h.recirc.replaces 0x1
	jmp LABEL_END_21
	LABEL_TRUE_65 :	mov h.recirc.step 0x5
	jmp LABEL_END_21
	LABEL_FALSE_63 :	jmpneq LABEL_FALSE_66 h.recirc.step 0x4
	mov m.local_metadata_shared32_a 0x20000
	jmpneq LABEL_FALSE_67 h.recirc.priority 0x0
	regrd m.local_metadata_occupancy queued 0x0
	jmplt LABEL_TRUE_68 m.local_metadata_occupancy 0x20000
	jmp LABEL_END_67
	LABEL_TRUE_68 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_67
	LABEL_FALSE_67 :	jmpneq LABEL_FALSE_69 h.recirc.priority 0x1
	regrd m.local_metadata_occupancy queued_1 0x0
	jmplt LABEL_TRUE_70 m.local_metadata_occupancy 0x20000
	jmp LABEL_END_67
	LABEL_TRUE_70 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued_1 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_67
	LABEL_FALSE_69 :	jmpneq LABEL_FALSE_71 h.recirc.priority 0x2
	regrd m.local_metadata_occupancy queued_2 0x0
	jmplt LABEL_TRUE_72 m.local_metadata_occupancy 0x20000
	jmp LABEL_END_67
	LABEL_TRUE_72 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued_2 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_67
	LABEL_FALSE_71 :	regrd m.local_metadata_occupancy queued_3 0x0
	jmplt LABEL_TRUE_73 m.local_metadata_occupancy 0x20000
	jmp LABEL_END_67
	LABEL_TRUE_73 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr queued_3 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_67 :	jmpneq LABEL_END_74 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer add_ptr h.recirc.priority
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr add_ptr h.recirc.priority m.local_metadata_shared32_b
	mov m.MainControlT_tmp_37 h.recirc.priority
	shl m.MainControlT_tmp_37 0x11
	mov m.MainControlT_tmp_38 m.local_metadata_pointer
	and m.MainControlT_tmp_38 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_37
	or m.local_metadata_index m.MainControlT_tmp_38
	regwr task_mark m.local_metadata_index h.recirc.mark
	regwr task_first_ptr m.local_metadata_index h.recirc.first_ptr
	regwr task_job m.local_metadata_index h.task.job
	regwr task_serial m.local_metadata_index h.task.serial
	regwr task_submitter_addr m.local_metadata_index h.task.submitter_addr
	regwr task_submitter_port m.local_metadata_index h.task.submitter_port
	regwr task_claim_port m.local_metadata_index h.task.claim_port
	regwr task_node0 m.local_metadata_index h.task.node0
	regwr task_node1 m.local_metadata_index h.task.node1
	regwr task_node2 m.local_metadata_index h.task.node2
	regwr task_skips m.local_metadata_index h.task.skips
	regwr task_tags m.local_metadata_index h.detail.tags
	regwr task_call0 m.local_metadata_index h.detail.call0
	regwr task_call1 m.local_metadata_index h.detail.call1
	regwr task_call2 m.local_metadata_index h.detail.call2
	regwr task_call3 m.local_metadata_index h.detail.call3
	regwr task_call4 m.local_metadata_index h.detail.call4
	regwr task_call5 m.local_metadata_index h.detail.call5
	regwr task_call6 m.local_metadata_index h.detail.call6
	regwr task_call7 m.local_metadata_index h.detail.call7
	regwr task_call8 m.local_metadata_index h.detail.call8
	regwr task_call9 m.local_metadata_index h.detail.call9
	regwr task_call10 m.local_metadata_index h.detail.call10
	LABEL_END_74 :	jmpneq LABEL_END_75 m.local_metadata_shared_flag 0x0
	regadd returned m.local_metadata_input_port 0x1
	mov h.falcon.status 0x2
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.submitter_addr
	mov h.udp.dst h.task.submitter_port
	mov h.udp.length 0x50
	mov m.local_metadata_has_reply 0x1
	LABEL_END_75 :	mov h.recirc.queues_left h.recirc.priority
	mov h.recirc.step 0x2
	jmp LABEL_END_21
	LABEL_FALSE_66 :	jmpneq LABEL_FALSE_76 h.recirc.step 0x9
	mov m.local_metadata_shared_flag 0x0
	regrd m.local_metadata_occupancy waiters 0x0
	jmpeq LABEL_END_77 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr waiters 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_77 :	jmpneq LABEL_END_78 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer waiter_retrieve_ptr 0x0
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr waiter_retrieve_ptr 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regrd h.recirc.executor_addr waiter_addr m.local_metadata_index
	regrd h.recirc.executor_port waiter_port m.local_metadata_index
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata_index
	regrd h.recirc.executor_node waiter_node m.local_metadata_index
	regrd h.recirc.executor_rack waiter_rack m.local_metadata_index
	regrd h.recirc.missing_tags waiter_missing_tags m.local_metadata_index
	regrd h.recirc.free_sizes waiter_sizes m.local_metadata_index
	regrd h.recirc.free_counts waiter_counts m.local_metadata_index
	regrd h.recirc.scope waiter_scope m.local_metadata_index
	regrd m.local_metadata_shared32_b waiting_slots 0x0
	sub m.local_metadata_shared32_b h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.local_metadata_shared32_b
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.passed_kinds 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	regrd m.local_metadata_shared32_a replacer_addr h.recirc.executor_port
	regrd m.local_metadata_shared32_b replacer_ticket h.recirc.executor_port
	sub m.local_metadata_shared32_b h.recirc.executor_ticket
	add m.local_metadata_shared32_b 0xFFFFFFFF
	jmpneq LABEL_END_79 m.local_metadata_shared32_a h.recirc.executor_addr
	jmplt LABEL_TRUE_80 m.local_metadata_shared32_b 0x7FFFFFFF
	jmp LABEL_END_79
	LABEL_TRUE_80 :	mov h.recirc.tasks_wanted 0x0
	mov h.recirc.queues_left 0x0
	LABEL_END_79 :	jmplt LABEL_TRUE_81 m.local_metadata_occupancy h.recirc.waiters_left
	jmp LABEL_END_81
	LABEL_TRUE_81 :	mov h.recirc.waiters_left m.local_metadata_occupancy
	LABEL_END_81 :	add h.recirc.waiters_left 0xFFFFFFFF
	LABEL_END_78 :	jmpneq LABEL_FALSE_82 m.local_metadata_shared_flag 0x0
	mov h.recirc.step 0x1
	jmpneq LABEL_END_21 h.recirc.sender_count 0x0
	mov h.recirc.step 0x6
	jmp LABEL_END_21
	jmp LABEL_END_21
	LABEL_FALSE_82 :	mov m.local_metadata_shared8 0x1
	mov m.local_metadata_shared64 0x8000008000010000
	jmpeq LABEL_END_84 h.recirc.new_task_sizes 0x0
	mov m.local_metadata_shared64 h.recirc.free_sizes
	sub m.local_metadata_shared64 h.recirc.new_task_sizes
	LABEL_END_84 :	and m.local_metadata_shared64 0x8000008000010000
	jmpeq LABEL_END_85 m.local_metadata_shared64 0x8000008000010000
	mov m.local_metadata_shared8 0x0
	LABEL_END_85 :	mov m.local_metadata_shared64 0x8080808080808080
	jmpeq LABEL_END_86 h.recirc.new_task_counts 0x0
	mov m.local_metadata_shared64 h.recirc.free_counts
	sub m.local_metadata_shared64 h.recirc.new_task_counts
	LABEL_END_86 :	and m.local_metadata_shared64 0x8080808080808080
	jmpeq LABEL_END_87 m.local_metadata_shared64 0x8080808080808080
	mov m.local_metadata_shared8 0x0
	LABEL_END_87 :	jmpeq LABEL_END_88 h.recirc.scope 0x0
	jmpneq LABEL_END_88 h.recirc.new_task_sizes 0x0
	mov m.local_metadata_shared8 0x0
	LABEL_END_88 :	mov m.local_metadata_shared64 h.recirc.new_task_tags
	and m.local_metadata_shared64 h.recirc.missing_tags
	mov m.MainControlT_tmp_6 h.recirc.new_task_tags
	and m.MainControlT_tmp_6 h.recirc.missing_tags
	jmpeq LABEL_TRUE_89 m.local_metadata_shared8 0x0
	jmpneq LABEL_TRUE_89 m.MainControlT_tmp_6 0x0
	jmp LABEL_END_89
	LABEL_TRUE_89 :	mov h.recirc.queues_left 0x0
	LABEL_END_89 :	mov h.recirc.step 0x2
	mov h.recirc.return_step 0x9
	jmpneq LABEL_END_21 h.recirc.waiters_left 0x0
	mov h.recirc.return_step 0x1
	jmpneq LABEL_END_21 h.recirc.sender_count 0x0
	mov h.recirc.return_step 0x6
	jmp LABEL_END_21
	jmp LABEL_END_21
	jmp LABEL_END_21
	LABEL_FALSE_76 :	jmpneq LABEL_FALSE_92 h.recirc.step 0xC
	mov h.recirc.priority h.recirc.queues_left
	add h.recirc.priority 0xFFFFFFFF
	regrd m.local_metadata_shared32_a add_ptr h.recirc.priority
	regrd m.local_metadata_pointer retrieve_ptr h.recirc.priority
	mov h.recirc.mark 0x0
	mov h.recirc.first_ptr m.local_metadata_pointer
	jmpeq LABEL_END_93 m.local_metadata_pointer m.local_metadata_shared32_a
	mov m.MainControlT_tmp_40 h.recirc.queues_left
	add m.MainControlT_tmp_40 0xFFFFFFFF
	mov m.MainControlT_tmp_41 m.MainControlT_tmp_40
	shl m.MainControlT_tmp_41 0x11
	mov m.MainControlT_tmp_42 m.local_metadata_pointer
	and m.MainControlT_tmp_42 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_41
	or m.local_metadata_index m.MainControlT_tmp_42
	regrd h.recirc.mark task_mark m.local_metadata_index
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata_index
	LABEL_END_93 :	jmplt LABEL_FALSE_94 h.recirc.mark 0x2
	mov h.recirc.step 0xD
	jmp LABEL_END_21
	LABEL_FALSE_94 :	mov m.MainControlT_tmp_7 h.recirc.queues_left
	add m.MainControlT_tmp_7 0xFFFFFFFF
	jmpneq LABEL_FALSE_95 m.MainControlT_tmp_7 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_21
	LABEL_FALSE_95 :	add h.recirc.queues_left 0xFFFFFFFF
	jmp LABEL_END_21
	LABEL_FALSE_92 :	jmpneq LABEL_FALSE_96 h.recirc.step 0xD
	jmplt LABEL_END_97 h.recirc.queues_left 0x4
	mov h.recirc.priority 0x3
	regrd m.local_metadata_occupancy queued_3 0x0
	jmpeq LABEL_END_97 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued_3 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_97 :	jmpneq LABEL_END_99 m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_99 h.recirc.queues_left 0x3
	mov h.recirc.priority 0x2
	regrd m.local_metadata_occupancy queued_2 0x0
	jmpeq LABEL_END_99 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued_2 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_99 :	jmpneq LABEL_END_101 m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_101 h.recirc.queues_left 0x2
	mov h.recirc.priority 0x1
	regrd m.local_metadata_occupancy queued_1 0x0
	jmpeq LABEL_END_101 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued_1 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_101 :	jmpneq LABEL_END_103 m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_103 h.recirc.queues_left 0x1
	mov h.recirc.priority 0x0
	regrd m.local_metadata_occupancy queued 0x0
	jmpeq LABEL_END_103 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_103 :	jmpneq LABEL_END_105 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer retrieve_ptr h.recirc.priority
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr retrieve_ptr h.recirc.priority m.local_metadata_shared32_b
	mov h.recirc.swap_ptr m.local_metadata_pointer
	add h.recirc.swap_ptr 0x1
	mov m.MainControlT_tmp_43 h.recirc.priority
	shl m.MainControlT_tmp_43 0x11
	mov m.MainControlT_tmp_44 m.local_metadata_pointer
	and m.MainControlT_tmp_44 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_43
	or m.local_metadata_index m.MainControlT_tmp_44
	regrd h.recirc.mark task_mark m.local_metadata_index
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata_index
	regrd h.task.job task_job m.local_metadata_index
	regrd h.task.serial task_serial m.local_metadata_index
	regrd h.task.submitter_addr task_submitter_addr m.local_metadata_index
	regrd h.task.submitter_port task_submitter_port m.local_metadata_index
	regrd h.task.claim_port task_claim_port m.local_metadata_index
	regrd h.task.node0 task_node0 m.local_metadata_index
	regrd h.task.node1 task_node1 m.local_metadata_index
	regrd h.task.node2 task_node2 m.local_metadata_index
	regrd h.task.skips task_skips m.local_metadata_index
	regrd h.detail.tags task_tags m.local_metadata_index
	regrd h.detail.call0 task_call0 m.local_metadata_index
	regrd h.detail.call1 task_call1 m.local_metadata_index
	regrd h.detail.call2 task_call2 m.local_metadata_index
	regrd h.detail.call3 task_call3 m.local_metadata_index
	regrd h.detail.call4 task_call4 m.local_metadata_index
	regrd h.detail.call5 task_call5 m.local_metadata_index
	regrd h.detail.call6 task_call6 m.local_metadata_index
	regrd h.detail.call7 task_call7 m.local_metadata_index
	regrd h.detail.call8 task_call8 m.local_metadata_index
	regrd h.detail.call9 task_call9 m.local_metadata_index
	regrd h.detail.call10 task_call10 m.local_metadata_index
	LABEL_END_105 :	mov h.recirc.step 0x0
	jmpneq LABEL_END_21 m.local_metadata_shared_flag 0x1
	mov m.local_metadata_shared8 0x2
	jmplt LABEL_END_107 h.recirc.mark 0x2
	mov m.local_metadata_shared8 0x4
	mov h.recirc.step 0xC
	LABEL_END_107 :	regadd returned m.local_metadata_input_port 0x1
	mov h.falcon.status m.local_metadata_shared8
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.submitter_addr
	mov h.udp.dst h.task.submitter_port
	mov h.udp.length 0x50
	mov m.local_metadata_has_reply 0x1
	jmp LABEL_END_21
	jmp LABEL_END_21
	LABEL_FALSE_96 :	jmpeq LABEL_END_21 h.recirc.step 0x0
	mov m.local_metadata_shared_flag 0x0
	regrd m.local_metadata_occupancy waiters 0x0
	jmpeq LABEL_END_109 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr waiters 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_109 :	jmpneq LABEL_END_110 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer waiter_retrieve_ptr 0x0
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr waiter_retrieve_ptr 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regrd h.recirc.executor_addr waiter_addr m.local_metadata_index
	regrd h.recirc.executor_port waiter_port m.local_metadata_index
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata_index
	regrd h.recirc.executor_node waiter_node m.local_metadata_index
	regrd h.recirc.executor_rack waiter_rack m.local_metadata_index
	regrd h.recirc.missing_tags waiter_missing_tags m.local_metadata_index
	regrd h.recirc.free_sizes waiter_sizes m.local_metadata_index
	regrd h.recirc.free_counts waiter_counts m.local_metadata_index
	regrd h.recirc.scope waiter_scope m.local_metadata_index
	regrd m.local_metadata_shared32_b waiting_slots 0x0
	sub m.local_metadata_shared32_b h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.local_metadata_shared32_b
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.passed_kinds 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	regrd m.local_metadata_shared32_a replacer_addr h.recirc.executor_port
	regrd m.local_metadata_shared32_b replacer_ticket h.recirc.executor_port
	sub m.local_metadata_shared32_b h.recirc.executor_ticket
	add m.local_metadata_shared32_b 0xFFFFFFFF
	jmpneq LABEL_END_111 m.local_metadata_shared32_a h.recirc.executor_addr
	jmplt LABEL_TRUE_112 m.local_metadata_shared32_b 0x7FFFFFFF
	jmp LABEL_END_111
	LABEL_TRUE_112 :	mov h.recirc.tasks_wanted 0x0
	mov h.recirc.queues_left 0x0
	LABEL_END_111 :	jmplt LABEL_TRUE_113 m.local_metadata_occupancy h.recirc.waiters_left
	jmp LABEL_END_113
	LABEL_TRUE_113 :	mov h.recirc.waiters_left m.local_metadata_occupancy
	LABEL_END_113 :	add h.recirc.waiters_left 0xFFFFFFFF
	LABEL_END_110 :	mov h.recirc.return_step h.recirc.step
	jmpeq LABEL_TRUE_114 m.local_metadata_shared_flag 0x0
	jmpeq LABEL_TRUE_114 h.recirc.waiters_left 0x0
	jmp LABEL_END_114
	LABEL_TRUE_114 :	mov h.recirc.return_step 0x0
	jmpneq LABEL_END_114 h.recirc.step 0xA
	mov h.recirc.queues_left 0x4
	mov h.recirc.return_step 0xC
	LABEL_END_114 :	jmpeq LABEL_TRUE_116 m.local_metadata_shared_flag 0x0
	jmpeq LABEL_TRUE_116 h.recirc.tasks_wanted 0x0
	jmpneq LABEL_FALSE_117 h.recirc.step 0xA
	mov h.falcon.ticket h.recirc.executor_ticket
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.op 0x85
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.recirc.executor_addr
	mov h.udp.dst h.recirc.executor_port
	mov h.udp.length 0x30
	mov m.local_metadata_has_reply 0x1
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_21
	LABEL_FALSE_117 :	jmpneq LABEL_FALSE_118 h.recirc.executor_addr h.recirc.sender_addr
	jmpneq LABEL_FALSE_118 h.recirc.executor_port h.recirc.sender_port
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_21
	LABEL_FALSE_118 :	mov h.recirc.step 0x2
	jmp LABEL_END_21
	LABEL_TRUE_116 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_21
	LABEL_TRUE_49 :	jmpneq LABEL_FALSE_119 h.recirc.step 0x3
	regrd m.local_metadata_shared32_a add_ptr h.recirc.priority
	regrd m.local_metadata_pointer retrieve_ptr h.recirc.priority
	mov m.MainControlT_tmp_0 h.recirc.swap_ptr
	sub m.MainControlT_tmp_0 m.local_metadata_pointer
	jmpgt LABEL_END_120 m.MainControlT_tmp_0 0x20000
	mov m.local_metadata_pointer h.recirc.swap_ptr
	LABEL_END_120 :	jmpeq LABEL_END_119 m.local_metadata_pointer m.local_metadata_shared32_a
	mov h.recirc.swap_ptr m.local_metadata_pointer
	add h.recirc.swap_ptr 0x1
	mov m.MainControlT_tmp_13 h.recirc.priority
	shl m.MainControlT_tmp_13 0x11
	mov m.MainControlT_tmp_14 m.local_metadata_pointer
	and m.MainControlT_tmp_14 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_13
	or m.local_metadata_index m.MainControlT_tmp_14
	regrd m.local_metadata_shared8 task_mark m.local_metadata_index
	regwr task_mark m.local_metadata_index h.recirc.mark
	mov h.recirc.mark m.local_metadata_shared8
	regrd m.local_metadata_shared32_b task_first_ptr m.local_metadata_index
	regwr task_first_ptr m.local_metadata_index h.recirc.first_ptr
	mov h.recirc.first_ptr m.local_metadata_shared32_b
	regrd m.local_metadata_shared64 task_job m.local_metadata_index
	regwr task_job m.local_metadata_index h.task.job
	mov h.task.job m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_serial m.local_metadata_index
	regwr task_serial m.local_metadata_index h.task.serial
	mov h.task.serial m.local_metadata_shared64
	regrd m.local_metadata_shared32_b task_submitter_addr m.local_metadata_index
	regwr task_submitter_addr m.local_metadata_index h.task.submitter_addr
	mov h.task.submitter_addr m.local_metadata_shared32_b
	regrd m.local_metadata_shared16 task_submitter_port m.local_metadata_index
	regwr task_submitter_port m.local_metadata_index h.task.submitter_port
	mov h.task.submitter_port m.local_metadata_shared16
	regrd m.local_metadata_shared16 task_claim_port m.local_metadata_index
	regwr task_claim_port m.local_metadata_index h.task.claim_port
	mov h.task.claim_port m.local_metadata_shared16
	regrd m.local_metadata_shared16 task_node0 m.local_metadata_index
	regwr task_node0 m.local_metadata_index h.task.node0
	mov h.task.node0 m.local_metadata_shared16
	regrd m.local_metadata_shared16 task_node1 m.local_metadata_index
	regwr task_node1 m.local_metadata_index h.task.node1
	mov h.task.node1 m.local_metadata_shared16
	regrd m.local_metadata_shared16 task_node2 m.local_metadata_index
	regwr task_node2 m.local_metadata_index h.task.node2
	mov h.task.node2 m.local_metadata_shared16
	regrd m.local_metadata_shared16 task_skips m.local_metadata_index
	regwr task_skips m.local_metadata_index h.task.skips
	mov h.task.skips m.local_metadata_shared16
	regrd m.local_metadata_shared64 task_tags m.local_metadata_index
	regwr task_tags m.local_metadata_index h.detail.tags
	mov h.detail.tags m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call0 m.local_metadata_index
	regwr task_call0 m.local_metadata_index h.detail.call0
	mov h.detail.call0 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call1 m.local_metadata_index
	regwr task_call1 m.local_metadata_index h.detail.call1
	mov h.detail.call1 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call2 m.local_metadata_index
	regwr task_call2 m.local_metadata_index h.detail.call2
	mov h.detail.call2 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call3 m.local_metadata_index
	regwr task_call3 m.local_metadata_index h.detail.call3
	mov h.detail.call3 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call4 m.local_metadata_index
	regwr task_call4 m.local_metadata_index h.detail.call4
	mov h.detail.call4 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call5 m.local_metadata_index
	regwr task_call5 m.local_metadata_index h.detail.call5
	mov h.detail.call5 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call6 m.local_metadata_index
	regwr task_call6 m.local_metadata_index h.detail.call6
	mov h.detail.call6 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call7 m.local_metadata_index
	regwr task_call7 m.local_metadata_index h.detail.call7
	mov h.detail.call7 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call8 m.local_metadata_index
	regwr task_call8 m.local_metadata_index h.detail.call8
	mov h.detail.call8 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call9 m.local_metadata_index
	regwr task_call9 m.local_metadata_index h.detail.call9
	mov h.detail.call9 m.local_metadata_shared64
	regrd m.local_metadata_shared64 task_call10 m.local_metadata_index
	regwr task_call10 m.local_metadata_index h.detail.call10
	mov h.detail.call10 m.local_metadata_shared64
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_119
	jmp LABEL_END_119
	LABEL_FALSE_119 :	jmplt LABEL_TRUE_122 h.recirc.swap_count 0x20000
	jmpneq LABEL_TRUE_122 h.recirc.queues_left 0x4
	jmp LABEL_END_119
	LABEL_TRUE_122 :	jmplt LABEL_END_123 h.recirc.queues_left 0x4
	mov h.recirc.priority 0x3
	regrd m.local_metadata_occupancy queued_3 0x0
	jmpeq LABEL_END_123 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued_3 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_123 :	jmpneq LABEL_END_125 m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_125 h.recirc.queues_left 0x3
	mov h.recirc.priority 0x2
	regrd m.local_metadata_occupancy queued_2 0x0
	jmpeq LABEL_END_125 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued_2 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_125 :	jmpneq LABEL_END_127 m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_127 h.recirc.queues_left 0x2
	mov h.recirc.priority 0x1
	regrd m.local_metadata_occupancy queued_1 0x0
	jmpeq LABEL_END_127 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued_1 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_127 :	jmpneq LABEL_END_129 m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_129 h.recirc.queues_left 0x1
	mov h.recirc.priority 0x0
	regrd m.local_metadata_occupancy queued 0x0
	jmpeq LABEL_END_129 m.local_metadata_occupancy 0x0
	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0xFFFFFFFF
	regwr queued 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_129 :	jmpneq LABEL_END_119 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer retrieve_ptr h.recirc.priority
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr retrieve_ptr h.recirc.priority m.local_metadata_shared32_b
	mov h.recirc.swap_ptr m.local_metadata_pointer
	add h.recirc.swap_ptr 0x1
	mov m.MainControlT_tmp_15 h.recirc.priority
	shl m.MainControlT_tmp_15 0x11
	mov m.MainControlT_tmp_16 m.local_metadata_pointer
	and m.MainControlT_tmp_16 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_15
	or m.local_metadata_index m.MainControlT_tmp_16
	regrd h.recirc.mark task_mark m.local_metadata_index
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata_index
	regrd h.task.job task_job m.local_metadata_index
	regrd h.task.serial task_serial m.local_metadata_index
	regrd h.task.submitter_addr task_submitter_addr m.local_metadata_index
	regrd h.task.submitter_port task_submitter_port m.local_metadata_index
	regrd h.task.claim_port task_claim_port m.local_metadata_index
	regrd h.task.node0 task_node0 m.local_metadata_index
	regrd h.task.node1 task_node1 m.local_metadata_index
	regrd h.task.node2 task_node2 m.local_metadata_index
	regrd h.task.skips task_skips m.local_metadata_index
	regrd h.detail.tags task_tags m.local_metadata_index
	regrd h.detail.call0 task_call0 m.local_metadata_index
	regrd h.detail.call1 task_call1 m.local_metadata_index
	regrd h.detail.call2 task_call2 m.local_metadata_index
	regrd h.detail.call3 task_call3 m.local_metadata_index
	regrd h.detail.call4 task_call4 m.local_metadata_index
	regrd h.detail.call5 task_call5 m.local_metadata_index
	regrd h.detail.call6 task_call6 m.local_metadata_index
	regrd h.detail.call7 task_call7 m.local_metadata_index
	regrd h.detail.call8 task_call8 m.local_metadata_index
	regrd h.detail.call9 task_call9 m.local_metadata_index
	regrd h.detail.call10 task_call10 m.local_metadata_index
	LABEL_END_119 :	jmpneq LABEL_FALSE_132 m.local_metadata_shared_flag 0x1
	mov m.MainControlT_tmp_1 h.detail.tags
	and m.MainControlT_tmp_1 h.recirc.missing_tags
	jmpeq LABEL_END_133 h.recirc.mark 0x0
	jmpeq LABEL_END_133 m.MainControlT_tmp_1 0x0
	jmpeq LABEL_END_134 h.recirc.mark 0x21
	add h.recirc.mark 0x1
	LABEL_END_134 :	mov m.local_metadata_shared_flag 0x0
	LABEL_END_133 :	mov m.local_metadata_shared8 0x0
	jmpeq LABEL_FALSE_135 h.recirc.mark 0x0
	jmpneq LABEL_FALSE_135 h.detail.call0 0x0
	jmpeq LABEL_FALSE_135 h.detail.call1 0x0
	mov m.local_metadata_shared8 0x1
	jmpneq LABEL_END_136 m.local_metadata_shared_flag 0x1
	mov m.local_metadata_shared64 0x8000008000010000
	jmpeq LABEL_END_137 h.detail.call1 0x0
	mov m.local_metadata_shared64 h.recirc.free_sizes
	sub m.local_metadata_shared64 h.detail.call1
	LABEL_END_137 :	and m.local_metadata_shared64 0x8000008000010000
	jmpeq LABEL_END_138 m.local_metadata_shared64 0x8000008000010000
	mov m.local_metadata_shared_flag 0x0
	LABEL_END_138 :	mov m.local_metadata_shared64 0x8080808080808080
	jmpeq LABEL_END_139 h.detail.call2 0x0
	mov m.local_metadata_shared64 h.recirc.free_counts
	sub m.local_metadata_shared64 h.detail.call2
	LABEL_END_139 :	and m.local_metadata_shared64 0x8080808080808080
	jmpeq LABEL_END_140 m.local_metadata_shared64 0x8080808080808080
	mov m.local_metadata_shared_flag 0x0
	LABEL_END_140 :	mov m.local_metadata_shared64 h.detail.call2
	and m.local_metadata_shared64 0x7F
	mov m.MainControlT_tmp_2 h.detail.call2
	and m.MainControlT_tmp_2 0x7F
	jmpneq LABEL_FALSE_141 m.MainControlT_tmp_2 0x0
	jmpneq LABEL_END_141 h.recirc.scope 0x2
	mov m.local_metadata_shared_flag 0x0
	jmp LABEL_END_141
	jmp LABEL_END_141
	LABEL_FALSE_141 :	jmpneq LABEL_END_141 m.local_metadata_shared_flag 0x0
	or h.recirc.passed_kinds 0x2
	LABEL_END_141 :	jmpneq LABEL_END_136 m.local_metadata_shared_flag 0x0
	or h.recirc.passed_kinds 0x1
	LABEL_END_136 :	jmpneq LABEL_END_135 m.local_metadata_shared_flag 0x0
	mov h.recirc.mark 0x2
	jmp LABEL_END_135
	jmp LABEL_END_135
	LABEL_FALSE_135 :	jmpeq LABEL_END_135 h.recirc.scope 0x0
	mov m.local_metadata_shared_flag 0x0
	LABEL_END_135 :	jmpneq LABEL_END_147 m.local_metadata_shared_flag 0x1
	jmpeq LABEL_END_147 h.task.node0 0x0
	mov m.local_metadata_locality 0x2
	jmpeq LABEL_TRUE_148 h.task.node0 h.recirc.executor_node
	jmpeq LABEL_TRUE_148 h.task.node1 h.recirc.executor_node
	jmpeq LABEL_TRUE_148 h.task.node2 h.recirc.executor_node
	jmpeq LABEL_END_148 h.recirc.executor_rack 0x0
	regrd m.local_metadata_shared16 rack_of_node0 h.task.node0
	jmpneq LABEL_END_150 m.local_metadata_shared16 h.recirc.executor_rack
	mov m.local_metadata_locality 0x1
	LABEL_END_150 :	regrd m.local_metadata_shared16 rack_of_node1 h.task.node1
	jmpneq LABEL_END_151 m.local_metadata_shared16 h.recirc.executor_rack
	mov m.local_metadata_locality 0x1
	LABEL_END_151 :	regrd m.local_metadata_shared16 rack_of_node2 h.task.node2
	jmpneq LABEL_END_148 m.local_metadata_shared16 h.recirc.executor_rack
	mov m.local_metadata_locality 0x1
	jmp LABEL_END_148
	jmp LABEL_END_148
	LABEL_TRUE_148 :	mov m.local_metadata_locality 0x0
	LABEL_END_148 :	mov m.local_metadata_shared16 0x0
	jmpneq LABEL_FALSE_153 m.local_metadata_locality 0x1
	regrd m.local_metadata_shared16 node_limit 0x0
	jmp LABEL_END_153
	LABEL_FALSE_153 :	jmpneq LABEL_END_153 m.local_metadata_locality 0x2
	regrd m.local_metadata_shared16 rack_limit 0x0
	LABEL_END_153 :	jmplt LABEL_TRUE_155 h.task.skips m.local_metadata_shared16
	jmpneq LABEL_FALSE_156 m.local_metadata_locality 0x0
	regadd placed_node m.local_metadata_input_port 0x1
	jmp LABEL_END_147
	LABEL_FALSE_156 :	jmpneq LABEL_FALSE_157 m.local_metadata_locality 0x1
	regadd placed_rack m.local_metadata_input_port 0x1
	jmp LABEL_END_147
	LABEL_FALSE_157 :	regadd placed_remote m.local_metadata_input_port 0x1
	jmp LABEL_END_147
	LABEL_TRUE_155 :	mov m.local_metadata_shared_flag 0x0
	jmplt LABEL_END_147 h.recirc.tasks_passed h.recirc.tasks_passed_before
	add h.task.skips 0x1
	regadd skipped m.local_metadata_input_port 0x1
	LABEL_END_147 :	jmpneq LABEL_FALSE_159 m.local_metadata_shared_flag 0x1
	regadd dispatched m.local_metadata_input_port 0x1
	add h.recirc.tasks_wanted 0xFFFF
	mov m.local_metadata_shared64 h.recirc.free_sizes
	and m.local_metadata_shared64 0xFFFF
	jmpneq LABEL_FALSE_160 m.local_metadata_shared8 0x1
	mov h.recirc.tasks_wanted 0x0
	jmp LABEL_END_160
	LABEL_FALSE_160 :	mov m.MainControlT_tmp_3 h.recirc.free_sizes
	and m.MainControlT_tmp_3 0xFFFF
	jmpeq LABEL_END_160 m.MainControlT_tmp_3 0x0
	add h.recirc.free_sizes 0xFFFFFFFFFFFFFFFF
	LABEL_END_160 :	mov h.falcon.status h.recirc.passed_kinds
	jmpneq LABEL_FALSE_162 h.recirc.mark 0x0
	mov h.falcon.ticket h.recirc.executor_ticket
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.op 0x82
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.recirc.executor_addr
	mov h.udp.dst h.recirc.executor_port
	mov h.udp.length 0x50
	mov m.local_metadata_has_reply 0x1
	jmp LABEL_END_162
	LABEL_FALSE_162 :	mov h.falcon.ticket h.recirc.executor_ticket
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.op 0x82
	mov h.falcon.kind 0x1
	mov h.ipv4.dst h.recirc.executor_addr
	mov h.udp.dst h.recirc.executor_port
	mov h.udp.length 0xB0
	mov m.local_metadata_has_reply 0x1
	LABEL_END_162 :	jmpneq LABEL_END_163 h.recirc.return_step 0x9
	mov h.recirc.return_step 0x1
	jmpneq LABEL_END_163 h.recirc.sender_count 0x0
	mov h.recirc.return_step 0x6
	LABEL_END_163 :	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed_before h.recirc.tasks_passed
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.step 0x2
	jmpneq LABEL_END_21 h.recirc.tasks_wanted 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_21
	jmp LABEL_END_21
	LABEL_FALSE_159 :	jmpneq LABEL_FALSE_166 h.recirc.step 0x2
	jmpneq LABEL_FALSE_166 h.recirc.mark 0x21
	add h.recirc.swap_count 0x1
	regadd returned m.local_metadata_input_port 0x1
	mov h.falcon.status 0x4
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.submitter_addr
	mov h.udp.dst h.task.submitter_port
	mov h.udp.length 0x50
	mov m.local_metadata_has_reply 0x1
	jmp LABEL_END_21
	LABEL_FALSE_166 :	add h.recirc.swap_count 0x1
	add h.recirc.tasks_passed 0x1
	mov h.recirc.step 0x3
	jmp LABEL_END_21
	LABEL_FALSE_132 :	jmpneq LABEL_FALSE_167 h.recirc.step 0x3
	mov h.recirc.step 0x4
	jmp LABEL_END_21
	LABEL_FALSE_167 :	jmpgt LABEL_FALSE_168 h.recirc.tasks_wanted h.recirc.tasks_ahead
	mov h.recirc.tasks_wanted 0x0
	mov m.local_metadata_shared_flag 0x1
	jmp LABEL_END_168
	LABEL_FALSE_168 :	sub h.recirc.tasks_wanted h.recirc.tasks_ahead
	mov m.local_metadata_shared32_a 0x10000
	regrd m.local_metadata_occupancy waiters 0x0
	jmplt LABEL_TRUE_169 m.local_metadata_occupancy 0x10000
	jmp LABEL_END_169
	LABEL_TRUE_169 :	mov m.local_metadata_shared32_b m.local_metadata_occupancy
	add m.local_metadata_shared32_b 0x1
	regwr waiters 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_shared_flag 0x1
	LABEL_END_169 :	jmpneq LABEL_END_168 m.local_metadata_shared_flag 0x1
	regrd m.local_metadata_pointer waiter_add_ptr 0x0
	mov m.local_metadata_shared32_b m.local_metadata_pointer
	add m.local_metadata_shared32_b 0x1
	regwr waiter_add_ptr 0x0 m.local_metadata_shared32_b
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regwr waiter_addr m.local_metadata_index h.recirc.executor_addr
	regwr waiter_port m.local_metadata_index h.recirc.executor_port
	regwr waiter_ticket m.local_metadata_index h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata_index h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata_index h.recirc.executor_node
	regwr waiter_rack m.local_metadata_index h.recirc.executor_rack
	regwr waiter_missing_tags m.local_metadata_index h.recirc.missing_tags
	regwr waiter_sizes m.local_metadata_index h.recirc.free_sizes
	regwr waiter_counts m.local_metadata_index h.recirc.free_counts
	regwr waiter_scope m.local_metadata_index h.recirc.scope
	regrd m.local_metadata_shared32_b waiting_slots 0x0
	add m.local_metadata_shared32_b h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.local_metadata_shared32_b
	LABEL_END_168 :	jmpneq LABEL_FALSE_171 m.local_metadata_shared_flag 0x0
	regadd unparked m.local_metadata_input_port 0x1
	jmp LABEL_END_171
	LABEL_FALSE_171 :	jmpneq LABEL_END_171 h.recirc.executor_is_sender 0x1
	mov h.falcon.status h.recirc.passed_kinds
	mov h.falcon.ticket h.recirc.executor_ticket
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.op 0x84
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.recirc.executor_addr
	mov h.udp.dst h.recirc.executor_port
	mov h.udp.length 0x30
	mov m.local_metadata_has_reply 0x1
	LABEL_END_171 :	mov h.recirc.step h.recirc.return_step
	LABEL_END_21 :	mov m.pna_main_output_metadata_output_port 0x0
	mov h.ipv4.length h.udp.length
	add h.ipv4.length 0x14
	jmpeq LABEL_FALSE_173 h.recirc.step 0x0
	jmpneq LABEL_END_174 m.local_metadata_has_reply 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_174 :	recirculate
	jmp LABEL_END_173
	LABEL_FALSE_173 :	jmpneq LABEL_FALSE_175 m.local_metadata_has_reply 0x1
	invalidate h.recirc
	jmp LABEL_END_173
	LABEL_FALSE_175 :	drop
	LABEL_END_173 :	emit h.ethernet
	emit h.ipv4
	emit h.udp
	emit h.falcon
	emit h.task
	emit h.detail
	emit h.recirc
	emit h.payload_task
	emit h.payload_detail
	tx m.pna_main_output_metadata_output_port
}


