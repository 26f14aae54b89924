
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
	bit<8> local_metadata__waiters_use5
	bit<32> local_metadata__capacity6
	bit<8> local_metadata__is_counted7
	bit<32> local_metadata__pointer8
	bit<32> local_metadata__tail_ptr9
	bit<8> local_metadata__task_cell_access10
	bit<32> local_metadata__task_cell_index11
	bit<8> local_metadata__task_cell_old812
	bit<16> local_metadata__task_cell_old1613
	bit<32> local_metadata__task_cell_old3214
	bit<64> local_metadata__task_cell_old6415
	bit<8> local_metadata__waiter_cell_access16
	bit<32> local_metadata__waiter_cell_index17
	bit<16> local_metadata__node_limit22
	bit<16> local_metadata__rack_limit23
	bit<16> local_metadata__rack024
	bit<16> local_metadata__rack125
	bit<16> local_metadata__rack226
	bit<8> local_metadata__is_eligible27
	bit<8> local_metadata__returns_task28
	bit<8> local_metadata__has_reply29
	bit<32> local_metadata__reply_addr30
	bit<16> local_metadata__reply_port31
	bit<16> local_metadata__reply_length32
	bit<32> local_metadata__target_zero33
	bit<8> local_metadata__target_is_recirculating34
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
	bit<32> MainControlT_tmp_11
	bit<32> MainControlT_tmp_13
	bit<32> MainControlT_tmp_16
	bit<32> MainControlT_tmp_17
	bit<32> MainControlT_tmp_18
	bit<32> MainControlT_tmp_19
	bit<32> MainControlT_tmp_20
	bit<8> MainControlT_FirstPass_Admit_has_token
	bit<16> MainControlT_FirstPass_Admit_length
	bit<16> MainControlT_FirstPass_Admit_expected
	bit<64> MainControlT_FirstPass_Admit_match_token_tmp
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_0
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_1
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_2
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_3
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_4
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_5
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_6
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_7
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value
	;oldname:MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_value
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val8
	;oldname:MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocality_locality
	bit<8> MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9
	bit<8> mirrorSlot
	bit<16> mirrorSession
	bit<8> mirrorSlot_0
	bit<16> mirrorSession_0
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
	mov m.local_metadata__queue_use4 0x0
	mov m.local_metadata__waiters_use5 0x0
	mov m.local_metadata__is_counted7 0x0
	mov m.local_metadata__task_cell_access10 0x0
	mov m.local_metadata__waiter_cell_access16 0x0
	mov m.local_metadata__returns_task28 0x0
	mov m.local_metadata__has_reply29 0x0
	extract h.ethernet
	extract h.ipv4
	extract h.udp
	extract h.falcon
	jmpeq FALCONPARSER_PARSE_NEW m.local_metadata__target_is_recirculating34 0x0
	extract h.ack
	extract h.task
	extract h.detail
	extract h.call
	extract h.recirc
	mov m.local_metadata__pass0 0x2
	jmpeq FALCONPARSER_PARSESTEP_ADD_FROM_LIST h.recirc.step 0x1
	jmpeq FALCONPARSER_PARSESTEP_TAKE_TASK h.recirc.step 0x2
	jmpeq FALCONPARSER_PARSESTEP_PEEK h.recirc.step 0x6
	jmpeq FALCONPARSER_PARSESTEP_SWAP h.recirc.step 0x3
	jmpeq FALCONPARSER_PARSESTEP_PUT_BACK h.recirc.step 0x4
	jmpeq FALCONPARSER_PARSESTEP_PEEK h.recirc.step 0xC
	jmpeq FALCONPARSER_PARSESTEP_TAKE_TASK h.recirc.step 0xD
	mov m.local_metadata__waiters_use5 0x2
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_TAKE_TASK :	mov m.local_metadata__queue_use4 0x2
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_SWAP :	mov m.local_metadata__queue_use4 0x3
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_PUT_BACK :	mov m.local_metadata__queue_use4 0x1
	mov m.local_metadata__capacity6 0x4000
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_PEEK :	mov m.local_metadata__queue_use4 0x4
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_ADD_FROM_LIST :	mov m.local_metadata__queue_use4 0x1
	extract h.payload_task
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
	FALCONPARSER_ACCEPT :	jmpneq LABEL_FALSE m.local_metadata__target_is_recirculating34 0x0
	mov m.local_metadata__is_datagram3 0x0
	jmpneq LABEL_END_0 h.ethernet.ethertype 0x800
	jmpneq LABEL_END_0 h.ipv4.version_ihl 0x45
	jmpneq LABEL_END_0 h.ipv4.protocol 0x11
	mov m.local_metadata__is_datagram3 0x1
	LABEL_END_0 :	mov m.MainControlT_FirstPass_Admit_has_token 0x0
	regrd m.MainControlT_FirstPass_Admit_match_token_tmp token 0x0
	jmpneq LABEL_END_1 m.MainControlT_FirstPass_Admit_match_token_tmp h.falcon.token
	mov m.MainControlT_FirstPass_Admit_has_token 0x1
	LABEL_END_1 :	jmpnv LABEL_FALSE_2 h.room
	add h.falcon.kind 0xFE
	mov m.MainControlT_FirstPass_Admit_length h.udp.length
	add m.MainControlT_FirstPass_Admit_length 0xFFBE
	jmp LABEL_END_2
	LABEL_FALSE_2 :	mov m.MainControlT_FirstPass_Admit_length h.udp.length
	add m.MainControlT_FirstPass_Admit_length 0xFFD0
	LABEL_END_2 :	mov m.MainControlT_FirstPass_Admit_expected m.MainControlT_FirstPass_Admit_length
	add m.MainControlT_FirstPass_Admit_expected 0x1
	jmpneq LABEL_END_3 m.local_metadata__is_datagram3 0x1
	jmpneq LABEL_END_3 h.falcon.magic_and_version 0x466102
	jmpneq LABEL_FALSE_4 h.falcon.op 0x3
	jmpneq LABEL_FALSE_4 h.falcon.kind 0x0
	mov m.MainControlT_FirstPass_Admit_expected 0x20
	jmp LABEL_END_3
	LABEL_FALSE_4 :	jmpneq LABEL_FALSE_5 h.falcon.op 0x1
	jmpneq LABEL_FALSE_5 h.submit.priority_high 0x0
	jmpgt LABEL_FALSE_5 h.submit.priority 0x3
	jmpneq LABEL_FALSE_6 h.falcon.kind 0x0
	jmpgt LABEL_FALSE_6 h.falcon.count 0x20
	mov m.MainControlT_FirstPass_Admit_expected h.falcon.count
	shl m.MainControlT_FirstPass_Admit_expected 0x5
	jmp LABEL_END_3
	LABEL_FALSE_6 :	jmpneq LABEL_END_3 h.falcon.kind 0x1
	jmpgt LABEL_END_3 h.falcon.count 0xB
	mov m.MainControlT_FirstPass_Admit_expected h.falcon.count
	shl m.MainControlT_FirstPass_Admit_expected 0x7
	jmp LABEL_END_3
	LABEL_FALSE_5 :	jmpneq LABEL_FALSE_8 h.falcon.op 0x2
	jmpneq LABEL_FALSE_8 h.falcon.kind 0x0
	jmpneq LABEL_TRUE_9 h.falcon.count 0x0
	jmpnv LABEL_END_3 h.room
	jmpneq LABEL_END_3 h.room.replaces 0x1
	LABEL_TRUE_9 :	mov m.MainControlT_FirstPass_Admit_expected 0x0
	jmp LABEL_END_3
	jmp LABEL_END_3
	LABEL_FALSE_8 :	jmpneq LABEL_END_3 h.falcon.kind 0x0
	jmpeq LABEL_TRUE_10 h.falcon.op 0x5
	jmpeq LABEL_TRUE_10 h.falcon.op 0x4
	jmp LABEL_END_3
	LABEL_TRUE_10 :	mov m.MainControlT_FirstPass_Admit_expected 0x0
	LABEL_END_3 :	jmpeq LABEL_FALSE_11 m.MainControlT_FirstPass_Admit_length m.MainControlT_FirstPass_Admit_expected
	regadd malformed m.local_metadata__target_zero33 0x1
	jmp LABEL_END_11
	LABEL_FALSE_11 :	jmpneq LABEL_FALSE_12 m.MainControlT_FirstPass_Admit_has_token 0x0
	regadd unauthorized m.local_metadata__target_zero33 0x1
	jmp LABEL_END_11
	LABEL_FALSE_12 :	mov m.local_metadata__pass0 0x1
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
	jmpneq LABEL_FALSE_13 h.falcon.op 0x1
	mov h.recirc.tasks_left h.falcon.count
	mov h.recirc.list_step 0x1
	jmpneq LABEL_FALSE_14 h.falcon.count 0x0
	mov h.recirc.list_priority h.submit.priority
	mov h.recirc.step 0x6
	jmp LABEL_END_11
	LABEL_FALSE_14 :	mov h.recirc.list_priority h.submit.priority
	mov h.recirc.step 0x1
	jmp LABEL_END_11
	LABEL_FALSE_13 :	jmpneq LABEL_FALSE_15 h.falcon.op 0x5
	mov h.recirc.step 0xA
	jmp LABEL_END_11
	LABEL_FALSE_15 :	jmpneq LABEL_FALSE_16 h.falcon.op 0x4
	mov h.recirc.step 0xB
	jmp LABEL_END_11
	LABEL_FALSE_16 :	mov h.recirc.executor_is_sender 0x1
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
	jmpneq LABEL_FALSE_17 h.falcon.count 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_11
	LABEL_FALSE_17 :	jmpnv LABEL_FALSE_18 h.room
	jmpeq LABEL_FALSE_18 h.room.scope 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_11
	LABEL_FALSE_18 :	mov h.recirc.step 0x2
	LABEL_END_11 :	jmpneq LABEL_FALSE_19 m.local_metadata__pass0 0x0
	drop
	jmp LABEL_END
	LABEL_FALSE_19 :	mov h.ipv4.src h.ipv4.dst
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
	mov m.local_metadata__target_is_recirculating34 0x1
	mov m.local_metadata__pass0 0x1
	regrd m.local_metadata__node_limit22 node_limit 0x0
	regrd m.local_metadata__rack_limit23 rack_limit 0x0
	jmpneq LABEL_FALSE_20 h.recirc.step 0x2
	regwr rack_of_node0 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node1 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node2 h.recirc.executor_node h.recirc.executor_rack
	jmp LABEL_END_20
	LABEL_FALSE_20 :	jmpeq LABEL_END_20 h.task.node0 0x0
	regrd m.local_metadata__rack024 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack125 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack226 rack_of_node2 h.task.node2
	LABEL_END_20 :	jmpneq LABEL_END_22 h.falcon.op 0x3
	jmpneq LABEL_END_22 h.falcon.kind 0x0
	regadd completed m.local_metadata__target_zero33 0x1
	jmpeq LABEL_END_22 h.task.submitter_port 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.task.submitter_addr
	mov m.local_metadata__reply_port31 h.task.submitter_port
	mov m.local_metadata__reply_length32 0x50
	LABEL_END_22 :	jmpneq LABEL_END_24 m.local_metadata__returns_task28 0x1
	regadd returned m.local_metadata__target_zero33 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.task.submitter_addr
	mov m.local_metadata__reply_port31 h.task.submitter_port
	mov m.local_metadata__reply_length32 0x50
	LABEL_END_24 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_25 m.local_metadata__has_reply29 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr30
	mov h.ipv4.length m.local_metadata__reply_length32
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port31
	mov h.udp.length m.local_metadata__reply_length32
	LABEL_END_25 :	jmpeq LABEL_FALSE_26 h.recirc.step 0x0
	jmpneq LABEL_END_27 m.local_metadata__has_reply29 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_27 :	recirculate
	jmp LABEL_END
	LABEL_FALSE_26 :	mov m.local_metadata__target_is_recirculating34 0x0
	invalidate h.recirc
	jmpneq LABEL_END m.local_metadata__has_reply29 0x0
	drop
	jmp LABEL_END
	LABEL_FALSE :	jmpneq LABEL_FALSE_29 h.recirc.step 0x1
	regrd m.local_metadata__capacity6 queue_limit 0x0
	mov h.recirc.priority h.recirc.list_priority
	mov m.MainControlT_tmp_3 h.payload_call.function
	and m.MainControlT_tmp_3 0xFFFFFFFF
	mov m.MainControlT_tmp_4 m.MainControlT_tmp_3
	and m.MainControlT_tmp_4 0xFFFFFFFF
	mov m.MainControlT_tmp_5 m.MainControlT_tmp_4
	and m.MainControlT_tmp_5 0xFFFFFFFF
	jmpnv LABEL_FALSE_30 h.payload_call
	jmpeq LABEL_FALSE_30 m.MainControlT_tmp_5 0x0
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_29
	LABEL_FALSE_30 :	mov m.MainControlT_tmp h.payload_call.need_sizes
	and m.MainControlT_tmp 0xFFFFFFFF
	mov m.MainControlT_tmp_0 m.MainControlT_tmp
	and m.MainControlT_tmp_0 0xFFFFFFFF
	mov m.MainControlT_tmp_1 m.MainControlT_tmp_0
	and m.MainControlT_tmp_1 0xFFFFFFFF
	jmpnv LABEL_END_29 h.payload_call
	jmpeq LABEL_END_29 m.MainControlT_tmp_1 0x0
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_29
	LABEL_FALSE_29 :	jmpneq LABEL_FALSE_32 h.recirc.step 0x2
	jmplt LABEL_FALSE_32 h.recirc.swap_count 0x4000
	jmpneq LABEL_FALSE_32 h.recirc.queues_left 0x4
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_29
	LABEL_FALSE_32 :	jmpneq LABEL_FALSE_33 h.recirc.step 0x6
	mov h.recirc.priority h.recirc.list_priority
	jmp LABEL_END_29
	LABEL_FALSE_33 :	jmpneq LABEL_END_29 h.recirc.step 0xC
	mov h.recirc.priority h.recirc.queues_left
	add h.recirc.priority 0xFF
	LABEL_END_29 :	jmpneq LABEL_FALSE_35 m.local_metadata__queue_use4 0x1
	jmpeq LABEL_END_36 h.recirc.priority 0x0
	jmpneq LABEL_END_37 h.recirc.priority 0x3
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_0 queued_3 0x0
	jmplt LABEL_TRUE_38 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_0 m.local_metadata__capacity6
	jmp LABEL_END_37
	LABEL_TRUE_38 :	jmpeq LABEL_END_37 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_0 0x4000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_0 0x1
	regwr queued_3 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_0
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_37 :	jmpneq LABEL_END_40 h.recirc.priority 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_1 queued_2 0x0
	jmplt LABEL_TRUE_41 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_1 m.local_metadata__capacity6
	jmp LABEL_END_40
	LABEL_TRUE_41 :	jmpeq LABEL_END_40 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_1 0x4000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_1 0x1
	regwr queued_2 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_1
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_40 :	jmpneq LABEL_END_36 h.recirc.priority 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_2 queued_1 0x0
	jmplt LABEL_TRUE_44 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_2 m.local_metadata__capacity6
	jmp LABEL_END_36
	LABEL_TRUE_44 :	jmpeq LABEL_END_36 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_2 0x4000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_2 0x1
	regwr queued_1 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_2
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_36 :	jmpneq LABEL_END_35 h.recirc.priority 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_3 queued 0x0
	jmplt LABEL_TRUE_47 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_3 m.local_metadata__capacity6
	jmp LABEL_END_35
	LABEL_TRUE_47 :	jmpeq LABEL_END_35 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_3 0x4000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_3 0x1
	regwr queued 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_3
	mov m.local_metadata__is_counted7 0x1
	jmp LABEL_END_35
	jmp LABEL_END_35
	LABEL_FALSE_35 :	jmpneq LABEL_END_35 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_50 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_50 h.recirc.queues_left 0x4
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_4 queued_3 0x0
	jmpeq LABEL_END_51 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_4 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_4 0xFFFFFFFF
	regwr queued_3 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_4
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_51 :	mov h.recirc.priority 0x3
	LABEL_END_50 :	jmpneq LABEL_END_52 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_52 h.recirc.queues_left 0x3
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_5 queued_2 0x0
	jmpeq LABEL_END_53 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_5 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_5 0xFFFFFFFF
	regwr queued_2 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_5
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_53 :	mov h.recirc.priority 0x2
	LABEL_END_52 :	jmpneq LABEL_END_54 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_54 h.recirc.queues_left 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_6 queued_1 0x0
	jmpeq LABEL_END_55 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_6 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_6 0xFFFFFFFF
	regwr queued_1 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_6
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_55 :	mov h.recirc.priority 0x1
	LABEL_END_54 :	jmpneq LABEL_END_35 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_35 h.recirc.queues_left 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_7 queued 0x0
	jmpeq LABEL_END_57 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_7 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_7 0xFFFFFFFF
	regwr queued 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_7
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_57 :	mov h.recirc.priority 0x0
	LABEL_END_35 :	jmpneq LABEL_FALSE_58 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_FALSE_58 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	mov m.MainControlT_tmp_16 m.local_metadata__pointer8
	add m.MainControlT_tmp_16 0x1
	regwr retrieve_ptr h.recirc.priority m.MainControlT_tmp_16
	jmp LABEL_END_58
	LABEL_FALSE_58 :	jmpneq LABEL_FALSE_59 h.recirc.sender_status 0x2
	jmpneq LABEL_FALSE_59 h.recirc.step 0x1
	jmpneq LABEL_FALSE_59 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	add m.local_metadata__pointer8 0xFFFFFFFF
	regwr retrieve_ptr h.recirc.priority m.local_metadata__pointer8
	jmp LABEL_END_58
	LABEL_FALSE_59 :	jmpneq LABEL_FALSE_60 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 add_ptr h.recirc.priority
	mov m.MainControlT_tmp_17 m.local_metadata__pointer8
	add m.MainControlT_tmp_17 0x1
	regwr add_ptr h.recirc.priority m.MainControlT_tmp_17
	jmp LABEL_END_58
	LABEL_FALSE_60 :	jmpeq LABEL_TRUE_61 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_TRUE_61 m.local_metadata__queue_use4 0x4
	jmp LABEL_END_58
	LABEL_TRUE_61 :	regrd m.local_metadata__tail_ptr9 add_ptr h.recirc.priority
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	LABEL_END_58 :	jmpneq LABEL_END_62 m.local_metadata__queue_use4 0x3
	mov m.MainControlT_tmp_7 h.recirc.swap_ptr
	sub m.MainControlT_tmp_7 m.local_metadata__pointer8
	jmpneq LABEL_END_62 m.local_metadata__queue_use4 0x3
	jmpgt LABEL_END_62 m.MainControlT_tmp_7 0x7FFFFFFF
	mov m.local_metadata__pointer8 h.recirc.swap_ptr
	LABEL_END_62 :	jmpneq LABEL_FALSE_64 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_FALSE_64 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x2
	mov h.recirc.swap_ptr m.local_metadata__pointer8
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_64
	LABEL_FALSE_64 :	jmpneq LABEL_FALSE_65 h.recirc.step 0x4
	jmpneq LABEL_FALSE_65 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x3
	jmp LABEL_END_64
	LABEL_FALSE_65 :	jmpneq LABEL_FALSE_66 h.recirc.sender_status 0x2
	jmpneq LABEL_FALSE_66 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.first_ptr m.local_metadata__pointer8
	add h.recirc.first_ptr 0xC0000000
	mov h.recirc.mark h.recirc.sender_kind
	jmp LABEL_END_64
	LABEL_FALSE_66 :	jmpneq LABEL_FALSE_67 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.first_ptr m.local_metadata__pointer8
	mov h.recirc.mark h.recirc.sender_kind
	jmp LABEL_END_64
	LABEL_FALSE_67 :	jmpneq LABEL_FALSE_68 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_FALSE_68 m.local_metadata__pointer8 m.local_metadata__tail_ptr9
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x3
	mov h.recirc.swap_ptr m.local_metadata__pointer8
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_64
	LABEL_FALSE_68 :	jmpneq LABEL_FALSE_69 m.local_metadata__queue_use4 0x4
	jmpeq LABEL_FALSE_69 m.local_metadata__pointer8 m.local_metadata__tail_ptr9
	mov m.local_metadata__task_cell_access10 0x2
	jmp LABEL_END_64
	LABEL_FALSE_69 :	jmpneq LABEL_END_64 m.local_metadata__queue_use4 0x4
	mov h.recirc.first_ptr m.local_metadata__pointer8
	mov h.recirc.mark 0x0
	LABEL_END_64 :	jmpeq LABEL_END_71 m.local_metadata__task_cell_access10 0x0
	mov m.local_metadata__task_cell_index11 m.local_metadata__pointer8
	and m.local_metadata__task_cell_index11 0x3FFF
	jmpeq LABEL_END_72 h.recirc.priority 0x0
	mov m.MainControlT_tmp_11 m.local_metadata__pointer8
	and m.MainControlT_tmp_11 0x3FFF
	mov m.MainControlT_tmp_13 h.recirc.priority
	shl m.MainControlT_tmp_13 0xE
	mov m.local_metadata__task_cell_index11 m.MainControlT_tmp_11
	or m.local_metadata__task_cell_index11 m.MainControlT_tmp_13
	LABEL_END_72 :	jmpneq LABEL_FALSE_73 m.local_metadata__task_cell_access10 0x2
	mov m.local_metadata__task_cell_access10 0x2
	regrd h.recirc.mark task_mark m.local_metadata__task_cell_index11
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata__task_cell_index11
	jmpeq LABEL_END_71 m.local_metadata__queue_use4 0x4
	regrd h.task.job task_job m.local_metadata__task_cell_index11
	regrd h.task.serial task_serial m.local_metadata__task_cell_index11
	regrd h.task.submitter_addr task_submitter_addr m.local_metadata__task_cell_index11
	regrd h.task.submitter_port task_submitter_port m.local_metadata__task_cell_index11
	regrd h.task.claim_port task_claim_port m.local_metadata__task_cell_index11
	regrd h.task.node0 task_node0 m.local_metadata__task_cell_index11
	regrd h.task.node1 task_node1 m.local_metadata__task_cell_index11
	regrd h.task.node2 task_node2 m.local_metadata__task_cell_index11
	regrd h.task.skips task_skips m.local_metadata__task_cell_index11
	jmpeq LABEL_END_71 h.recirc.mark 0x0
	regrd h.detail.tags task_tags m.local_metadata__task_cell_index11
	jmp LABEL_END_71
	jmp LABEL_END_71
	LABEL_FALSE_73 :	jmpneq LABEL_FALSE_76 m.local_metadata__task_cell_access10 0x1
	mov m.local_metadata__task_cell_access10 0x1
	regwr task_mark m.local_metadata__task_cell_index11 h.recirc.mark
	regwr task_first_ptr m.local_metadata__task_cell_index11 h.recirc.first_ptr
	jmpeq LABEL_END_71 m.local_metadata__queue_use4 0x4
	regwr task_job m.local_metadata__task_cell_index11 h.payload_task.job
	regwr task_serial m.local_metadata__task_cell_index11 h.payload_task.serial
	regwr task_submitter_addr m.local_metadata__task_cell_index11 h.payload_task.submitter_addr
	regwr task_submitter_port m.local_metadata__task_cell_index11 h.payload_task.submitter_port
	regwr task_claim_port m.local_metadata__task_cell_index11 h.payload_task.claim_port
	regwr task_node0 m.local_metadata__task_cell_index11 h.payload_task.node0
	regwr task_node1 m.local_metadata__task_cell_index11 h.payload_task.node1
	regwr task_node2 m.local_metadata__task_cell_index11 h.payload_task.node2
	regwr task_skips m.local_metadata__task_cell_index11 h.payload_task.skips
	jmpeq LABEL_END_71 h.recirc.mark 0x0
	regwr task_tags m.local_metadata__task_cell_index11 h.payload_detail.tags
	jmp LABEL_END_71
	jmp LABEL_END_71
	LABEL_FALSE_76 :	mov m.local_metadata__task_cell_access10 0x3
	regrd m.local_metadata__task_cell_old812 task_mark m.local_metadata__task_cell_index11
	regwr task_mark m.local_metadata__task_cell_index11 h.recirc.mark
	mov h.recirc.mark m.local_metadata__task_cell_old812
	regrd m.local_metadata__task_cell_old3214 task_first_ptr m.local_metadata__task_cell_index11
	regwr task_first_ptr m.local_metadata__task_cell_index11 h.recirc.first_ptr
	mov h.recirc.first_ptr m.local_metadata__task_cell_old3214
	jmpeq LABEL_END_71 m.local_metadata__queue_use4 0x4
	regrd m.local_metadata__task_cell_old6415 task_job m.local_metadata__task_cell_index11
	regwr task_job m.local_metadata__task_cell_index11 h.task.job
	mov h.task.job m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_serial m.local_metadata__task_cell_index11
	regwr task_serial m.local_metadata__task_cell_index11 h.task.serial
	mov h.task.serial m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old3214 task_submitter_addr m.local_metadata__task_cell_index11
	regwr task_submitter_addr m.local_metadata__task_cell_index11 h.task.submitter_addr
	mov h.task.submitter_addr m.local_metadata__task_cell_old3214
	regrd m.local_metadata__task_cell_old1613 task_submitter_port m.local_metadata__task_cell_index11
	regwr task_submitter_port m.local_metadata__task_cell_index11 h.task.submitter_port
	mov h.task.submitter_port m.local_metadata__task_cell_old1613
	regrd m.local_metadata__task_cell_old1613 task_claim_port m.local_metadata__task_cell_index11
	regwr task_claim_port m.local_metadata__task_cell_index11 h.task.claim_port
	mov h.task.claim_port m.local_metadata__task_cell_old1613
	regrd m.local_metadata__task_cell_old1613 task_node0 m.local_metadata__task_cell_index11
	regwr task_node0 m.local_metadata__task_cell_index11 h.task.node0
	mov h.task.node0 m.local_metadata__task_cell_old1613
	regrd m.local_metadata__task_cell_old1613 task_node1 m.local_metadata__task_cell_index11
	regwr task_node1 m.local_metadata__task_cell_index11 h.task.node1
	mov h.task.node1 m.local_metadata__task_cell_old1613
	regrd m.local_metadata__task_cell_old1613 task_node2 m.local_metadata__task_cell_index11
	regwr task_node2 m.local_metadata__task_cell_index11 h.task.node2
	mov h.task.node2 m.local_metadata__task_cell_old1613
	regrd m.local_metadata__task_cell_old1613 task_skips m.local_metadata__task_cell_index11
	regwr task_skips m.local_metadata__task_cell_index11 h.task.skips
	mov h.task.skips m.local_metadata__task_cell_old1613
	regrd m.local_metadata__task_cell_old6415 task_tags m.local_metadata__task_cell_index11
	regwr task_tags m.local_metadata__task_cell_index11 h.detail.tags
	mov h.detail.tags m.local_metadata__task_cell_old6415
	LABEL_END_71 :	jmpneq LABEL_END_80 m.local_metadata__task_cell_access10 0x1
	jmpneq LABEL_FALSE_81 h.recirc.sender_kind 0x1
	mov h.recirc.new_task_tags h.payload_detail.tags
	invalidate h.payload_detail
	invalidate h.payload_call
	jmp LABEL_END_81
	LABEL_FALSE_81 :	mov h.recirc.new_task_tags 0x0
	LABEL_END_81 :	invalidate h.payload_task
	LABEL_END_80 :	jmpneq LABEL_FALSE_82 h.recirc.step 0x1
	jmpneq LABEL_FALSE_82 m.local_metadata__is_counted7 0x1
	mov h.recirc.waiters_left 0x2000
	mov m.local_metadata__waiters_use5 0x2
	jmp LABEL_END_82
	LABEL_FALSE_82 :	jmpneq LABEL_END_82 m.local_metadata__is_counted7 0x0
	jmpneq LABEL_END_82 h.recirc.step 0x2
	jmpgt LABEL_FALSE_84 h.recirc.tasks_wanted h.recirc.tasks_ahead
	mov h.recirc.tasks_wanted 0x0
	jmp LABEL_END_84
	LABEL_FALSE_84 :	sub h.recirc.tasks_wanted h.recirc.tasks_ahead
	LABEL_END_84 :	mov m.local_metadata__waiters_use5 0x1
	LABEL_END_82 :	jmpeq LABEL_END_85 m.local_metadata__waiters_use5 0x0
	jmpneq LABEL_FALSE_86 m.local_metadata__waiters_use5 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy waiters 0x0
	jmpeq LABEL_END_86 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy 0x0
	mov m.MainControlT_tmp_18 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	add m.MainControlT_tmp_18 0xFFFFFFFF
	regwr waiters 0x0 m.MainControlT_tmp_18
	jmp LABEL_END_86
	jmp LABEL_END_86
	LABEL_FALSE_86 :	jmpneq LABEL_END_86 m.local_metadata__waiters_use5 0x1
	jmpeq LABEL_END_86 h.recirc.tasks_wanted 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value waiters 0x0
	jmplt LABEL_TRUE_89 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x2000
	jmp LABEL_END_86
	LABEL_TRUE_89 :	jmpeq LABEL_END_86 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x2000
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x1
	regwr waiters 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value
	mov m.local_metadata__has_waiter2 0x1
	LABEL_END_86 :	jmpneq LABEL_FALSE_91 m.local_metadata__has_waiter2 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer waiter_add_ptr 0x0
	mov m.MainControlT_tmp_19 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_19 0x1
	regwr waiter_add_ptr 0x0 m.MainControlT_tmp_19
	mov m.local_metadata__waiter_cell_access16 0x1
	jmp LABEL_END_91
	LABEL_FALSE_91 :	jmpneq LABEL_END_91 m.local_metadata__waiters_use5 0x2
	jmpeq LABEL_END_91 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer waiter_retrieve_ptr 0x0
	mov m.MainControlT_tmp_20 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_20 0x1
	regwr waiter_retrieve_ptr 0x0 m.MainControlT_tmp_20
	mov m.local_metadata__waiter_cell_access16 0x2
	mov m.local_metadata__has_waiter2 0x1
	jmplt LABEL_TRUE_93 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy h.recirc.waiters_left
	jmp LABEL_END_91
	LABEL_TRUE_93 :	mov h.recirc.waiters_left m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	LABEL_END_91 :	jmpneq LABEL_END_85 m.local_metadata__has_waiter2 0x1
	mov m.local_metadata__waiter_cell_index17 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	and m.local_metadata__waiter_cell_index17 0x1FFF
	jmpneq LABEL_FALSE_95 m.local_metadata__waiter_cell_access16 0x2
	mov m.local_metadata__waiter_cell_access16 0x2
	regrd h.recirc.executor_addr waiter_addr m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_port waiter_port m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata__waiter_cell_index17
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_node waiter_node m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_rack waiter_rack m.local_metadata__waiter_cell_index17
	regrd h.recirc.missing_tags waiter_missing_tags m.local_metadata__waiter_cell_index17
	jmp LABEL_END_95
	LABEL_FALSE_95 :	jmpneq LABEL_FALSE_96 m.local_metadata__waiter_cell_access16 0x1
	mov m.local_metadata__waiter_cell_access16 0x1
	regwr waiter_addr m.local_metadata__waiter_cell_index17 h.recirc.executor_addr
	regwr waiter_port m.local_metadata__waiter_cell_index17 h.recirc.executor_port
	regwr waiter_ticket m.local_metadata__waiter_cell_index17 h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata__waiter_cell_index17 h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata__waiter_cell_index17 h.recirc.executor_node
	regwr waiter_rack m.local_metadata__waiter_cell_index17 h.recirc.executor_rack
	regwr waiter_missing_tags m.local_metadata__waiter_cell_index17 h.recirc.missing_tags
	jmp LABEL_END_95
	LABEL_FALSE_96 :	mov m.local_metadata__waiter_cell_access16 0x3
	regwr waiter_addr m.local_metadata__waiter_cell_index17 h.recirc.executor_addr
	regwr waiter_port m.local_metadata__waiter_cell_index17 h.recirc.executor_port
	regwr waiter_ticket m.local_metadata__waiter_cell_index17 h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata__waiter_cell_index17 h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata__waiter_cell_index17 h.recirc.executor_node
	regwr waiter_rack m.local_metadata__waiter_cell_index17 h.recirc.executor_rack
	regwr waiter_missing_tags m.local_metadata__waiter_cell_index17 h.recirc.missing_tags
	LABEL_END_95 :	jmpneq LABEL_FALSE_97 m.local_metadata__waiter_cell_access16 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value waiting_slots 0x0
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value
	jmp LABEL_END_85
	LABEL_FALSE_97 :	jmpneq LABEL_END_85 m.local_metadata__waiter_cell_access16 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val8 waiting_slots 0x0
	sub m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val8 h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val8
	add h.recirc.waiters_left 0xFFFFFFFF
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	LABEL_END_85 :	jmpneq LABEL_END_99 h.recirc.step 0x6
	regrd h.ack.epoch epoch 0x0
	mov h.ack.add_ptr m.local_metadata__tail_ptr9
	mov h.ack.retrieve_ptr m.local_metadata__pointer8
	mov h.ack.oldest_ptr h.recirc.first_ptr
	jmpneq LABEL_END_99 h.recirc.sender_kind 0x0
	mov h.ack.sequence 0x303
	LABEL_END_99 :	mov m.local_metadata__pass0 0x2
	regrd m.local_metadata__node_limit22 node_limit 0x0
	regrd m.local_metadata__rack_limit23 rack_limit 0x0
	jmpeq LABEL_END_101 h.task.node0 0x0
	regrd m.local_metadata__rack024 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack125 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack226 rack_of_node2 h.task.node2
	LABEL_END_101 :	jmpeq LABEL_TRUE_102 h.recirc.step 0x1
	jmpeq LABEL_TRUE_102 h.recirc.step 0x9
	jmpeq LABEL_TRUE_103 h.recirc.step 0x2
	jmpeq LABEL_TRUE_103 h.recirc.step 0x3
	jmpneq LABEL_FALSE_104 h.recirc.step 0x6
	regadd rejected m.local_metadata__target_zero33 h.recirc.tasks_left
	mov h.falcon.ticket h.recirc.sender_ticket
	mov h.falcon.count h.recirc.tasks_left
	mov m.local_metadata__reply_addr30 h.recirc.sender_addr
	mov m.local_metadata__reply_port31 h.recirc.sender_port
	mov h.falcon.op 0x81
	mov h.falcon.kind h.recirc.sender_kind
	invalidate h.task
	invalidate h.detail
	invalidate h.call
	mov h.recirc.step 0x0
	mov m.local_metadata__has_reply29 0x1
	jmpneq LABEL_FALSE_105 m.local_metadata__rack_limit23 0x0
	mov h.falcon.status 0x30
	jmp LABEL_END_105
	LABEL_FALSE_105 :	mov h.falcon.status 0x32
	LABEL_END_105 :	jmpneq LABEL_FALSE_106 h.recirc.sender_kind 0x0
	mov m.local_metadata__reply_length32 h.recirc.tasks_left
	shl m.local_metadata__reply_length32 0x5
	jmp LABEL_END_106
	LABEL_FALSE_106 :	mov m.local_metadata__reply_length32 h.recirc.tasks_left
	shl m.local_metadata__reply_length32 0x7
	LABEL_END_106 :	add m.local_metadata__reply_length32 0x30
	jmp LABEL_END_102
	LABEL_FALSE_104 :	jmpneq LABEL_FALSE_107 h.recirc.step 0x4
	mov h.recirc.queues_left h.recirc.priority
	mov h.recirc.step 0x2
	jmpneq LABEL_END_102 m.local_metadata__has_task1 0x0
	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task28 0x1
	jmp LABEL_END_102
	jmp LABEL_END_102
	LABEL_FALSE_107 :	jmpneq LABEL_FALSE_109 h.recirc.step 0xC
	jmplt LABEL_FALSE_110 h.recirc.mark 0x2
	mov h.recirc.step 0xD
	jmp LABEL_END_102
	LABEL_FALSE_110 :	jmpneq LABEL_FALSE_111 h.recirc.priority 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_102
	LABEL_FALSE_111 :	mov h.recirc.queues_left h.recirc.priority
	jmp LABEL_END_102
	LABEL_FALSE_109 :	jmpneq LABEL_FALSE_112 h.recirc.step 0xD
	jmpneq LABEL_FALSE_113 m.local_metadata__has_task1 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_102
	LABEL_FALSE_113 :	jmplt LABEL_FALSE_114 h.recirc.mark 0x2
	mov h.falcon.status 0x4
	mov m.local_metadata__returns_task28 0x1
	mov h.recirc.step 0xC
	jmp LABEL_END_102
	LABEL_FALSE_114 :	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task28 0x1
	mov h.recirc.step 0x0
	jmp LABEL_END_102
	LABEL_FALSE_112 :	jmpneq LABEL_FALSE_115 m.local_metadata__has_waiter2 0x1
	jmpeq LABEL_FALSE_115 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.step
	jmp LABEL_END_115
	LABEL_FALSE_115 :	jmpneq LABEL_FALSE_116 h.recirc.step 0xA
	mov h.recirc.queues_left 0x4
	mov h.recirc.return_step 0xC
	jmp LABEL_END_115
	LABEL_FALSE_116 :	mov h.recirc.return_step 0x0
	LABEL_END_115 :	jmpeq LABEL_TRUE_117 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_TRUE_117 h.recirc.tasks_wanted 0x0
	jmpneq LABEL_FALSE_118 h.recirc.step 0xA
	mov h.falcon.op 0x85
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.recirc.executor_addr
	mov m.local_metadata__reply_port31 h.recirc.executor_port
	mov m.local_metadata__reply_length32 0x30
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_102
	LABEL_FALSE_118 :	jmpeq LABEL_FALSE_119 h.recirc.executor_addr h.recirc.sender_addr
	mov h.recirc.step 0x2
	jmp LABEL_END_102
	LABEL_FALSE_119 :	jmpeq LABEL_FALSE_120 h.recirc.executor_port h.recirc.sender_port
	mov h.recirc.step 0x2
	jmp LABEL_END_102
	LABEL_FALSE_120 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_102
	LABEL_TRUE_117 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_102
	LABEL_TRUE_103 :	jmpneq LABEL_FALSE_121 m.local_metadata__has_task1 0x1
	mov m.local_metadata__is_eligible27 0x1
	jmpeq LABEL_END_122 h.recirc.mark 0x0
	mov m.MainControlT_tmp_9 h.detail.tags
	and m.MainControlT_tmp_9 h.recirc.missing_tags
	jmpeq LABEL_END_123 m.MainControlT_tmp_9 0x0
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_123 :	jmpneq LABEL_END_122 m.local_metadata__is_eligible27 0x0
	jmpeq LABEL_END_122 h.recirc.mark 0x21
	add h.recirc.mark 0x1
	LABEL_END_122 :	jmpneq LABEL_END_125 m.local_metadata__is_eligible27 0x1
	jmpeq LABEL_END_125 h.task.node0 0x0
	jmpgt LABEL_FALSE_126 m.local_metadata__node_limit22 h.task.skips
	mov m.local_metadata__node_limit22 0x0
	jmp LABEL_END_126
	LABEL_FALSE_126 :	sub m.local_metadata__node_limit22 h.task.skips
	LABEL_END_126 :	jmpgt LABEL_FALSE_127 m.local_metadata__rack_limit23 h.task.skips
	mov m.local_metadata__rack_limit23 0x0
	jmp LABEL_END_127
	LABEL_FALSE_127 :	sub m.local_metadata__rack_limit23 h.task.skips
	LABEL_END_127 :	jmpneq LABEL_FALSE_128 h.task.node0 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x0
	jmp LABEL_END_128
	LABEL_FALSE_128 :	jmpneq LABEL_FALSE_129 h.task.node1 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x0
	jmp LABEL_END_128
	LABEL_FALSE_129 :	jmpneq LABEL_FALSE_130 h.task.node2 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x0
	jmp LABEL_END_128
	LABEL_FALSE_130 :	jmpneq LABEL_FALSE_131 h.recirc.executor_rack 0x0
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x2
	jmp LABEL_END_128
	LABEL_FALSE_131 :	jmpneq LABEL_FALSE_132 m.local_metadata__rack024 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x1
	jmp LABEL_END_128
	LABEL_FALSE_132 :	jmpneq LABEL_FALSE_133 m.local_metadata__rack125 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x1
	jmp LABEL_END_128
	LABEL_FALSE_133 :	jmpneq LABEL_FALSE_134 m.local_metadata__rack226 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x1
	jmp LABEL_END_128
	LABEL_FALSE_134 :	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x2
	LABEL_END_128 :	jmpneq LABEL_FALSE_135 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x0
	regadd placed_node m.local_metadata__target_zero33 0x1
	jmp LABEL_END_125
	LABEL_FALSE_135 :	jmpneq LABEL_FALSE_136 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x1
	jmpneq LABEL_FALSE_136 m.local_metadata__node_limit22 0x0
	regadd placed_rack m.local_metadata__target_zero33 0x1
	jmp LABEL_END_125
	LABEL_FALSE_136 :	jmpneq LABEL_FALSE_137 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali9 0x2
	jmpneq LABEL_FALSE_137 m.local_metadata__rack_limit23 0x0
	regadd placed_remote m.local_metadata__target_zero33 0x1
	jmp LABEL_END_125
	LABEL_FALSE_137 :	mov m.local_metadata__is_eligible27 0x0
	mov m.MainControlT_tmp_10 h.recirc.tasks_passed
	sub m.MainControlT_tmp_10 h.recirc.tasks_passed_before
	jmpgt LABEL_END_125 m.MainControlT_tmp_10 0x7FFFFFFF
	add h.task.skips 0x1
	regadd skipped m.local_metadata__target_zero33 0x1
	LABEL_END_125 :	jmpneq LABEL_FALSE_139 m.local_metadata__is_eligible27 0x1
	regadd dispatched m.local_metadata__target_zero33 0x1
	add h.recirc.tasks_wanted 0xFFFF
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed_before h.recirc.tasks_passed
	mov h.recirc.tasks_passed 0x0
	mov h.falcon.status 0x30
	jmpneq LABEL_END_140 h.recirc.return_step 0x9
	mov h.recirc.return_step h.recirc.list_step
	LABEL_END_140 :	mov h.falcon.op 0x82
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.recirc.executor_addr
	mov m.local_metadata__reply_port31 h.recirc.executor_port
	mov m.local_metadata__reply_length32 0x50
	jmpeq LABEL_END_141 h.recirc.mark 0x0
	mov h.falcon.kind 0x1
	mov m.local_metadata__reply_length32 0xB0
	LABEL_END_141 :	jmpneq LABEL_FALSE_142 h.recirc.tasks_wanted 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_102
	LABEL_FALSE_142 :	mov h.recirc.step 0x2
	jmp LABEL_END_102
	LABEL_FALSE_139 :	jmpneq LABEL_FALSE_143 h.recirc.step 0x2
	jmpneq LABEL_FALSE_143 h.recirc.mark 0x21
	add h.recirc.swap_count 0x1
	mov h.falcon.status 0x4
	mov m.local_metadata__returns_task28 0x1
	jmp LABEL_END_102
	LABEL_FALSE_143 :	add h.recirc.swap_count 0x1
	add h.recirc.tasks_passed 0x1
	mov h.recirc.step 0x3
	jmp LABEL_END_102
	LABEL_FALSE_121 :	jmpneq LABEL_FALSE_144 h.recirc.step 0x3
	mov h.recirc.step 0x4
	jmp LABEL_END_102
	LABEL_FALSE_144 :	jmpneq LABEL_FALSE_145 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_FALSE_145 h.recirc.tasks_wanted 0x0
	regadd unparked m.local_metadata__target_zero33 0x1
	jmp LABEL_END_145
	LABEL_FALSE_145 :	jmpneq LABEL_END_145 h.recirc.executor_is_sender 0x1
	mov h.falcon.status 0x30
	mov h.falcon.op 0x84
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.recirc.executor_addr
	mov m.local_metadata__reply_port31 h.recirc.executor_port
	mov m.local_metadata__reply_length32 0x30
	LABEL_END_145 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_102
	LABEL_TRUE_102 :	jmpneq LABEL_END_147 m.local_metadata__has_task1 0x1
	regadd enqueued m.local_metadata__target_zero33 0x1
	add h.recirc.tasks_left 0xFFFF
	LABEL_END_147 :	jmpeq LABEL_TRUE_148 h.recirc.tasks_left 0x0
	jmpneq LABEL_END_148 h.recirc.step 0x1
	jmpneq LABEL_END_148 m.local_metadata__has_task1 0x0
	LABEL_TRUE_148 :	mov h.recirc.list_step 0x6
	LABEL_END_148 :	jmpneq LABEL_FALSE_149 m.local_metadata__has_waiter2 0x1
	mov h.recirc.step 0x2
	jmpneq LABEL_FALSE_150 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.list_step
	jmp LABEL_END_150
	LABEL_FALSE_150 :	mov h.recirc.return_step 0x9
	LABEL_END_150 :	mov m.local_metadata__is_eligible27 0x1
	mov m.MainControlT_tmp_8 h.recirc.new_task_tags
	and m.MainControlT_tmp_8 h.recirc.missing_tags
	jmpeq LABEL_END_151 m.MainControlT_tmp_8 0x0
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_151 :	jmpneq LABEL_END_102 m.local_metadata__is_eligible27 0x0
	mov h.recirc.queues_left 0x0
	jmp LABEL_END_102
	jmp LABEL_END_102
	LABEL_FALSE_149 :	mov h.recirc.step h.recirc.list_step
	LABEL_END_102 :	jmpneq LABEL_END_153 m.local_metadata__returns_task28 0x1
	regadd returned m.local_metadata__target_zero33 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.task.submitter_addr
	mov m.local_metadata__reply_port31 h.task.submitter_port
	mov m.local_metadata__reply_length32 0x50
	LABEL_END_153 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_154 m.local_metadata__has_reply29 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr30
	mov h.ipv4.length m.local_metadata__reply_length32
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port31
	mov h.udp.length m.local_metadata__reply_length32
	LABEL_END_154 :	jmpeq LABEL_FALSE_155 h.recirc.step 0x0
	jmpneq LABEL_END_156 m.local_metadata__has_reply29 0x1
	mov m.mirrorSlot_0 0x0
	mov m.mirrorSession_0 0x1
	mirror m.mirrorSlot_0 m.mirrorSession_0
	LABEL_END_156 :	recirculate
	jmp LABEL_END
	LABEL_FALSE_155 :	mov m.local_metadata__target_is_recirculating34 0x0
	invalidate h.recirc
	jmpneq LABEL_END m.local_metadata__has_reply29 0x0
	drop
	LABEL_END :	emit h.ethernet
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


