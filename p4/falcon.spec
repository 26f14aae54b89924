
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
	bit<16> sender_length
	bit<32> last_sequence
	bit<8> is_duplicate
	bit<64> free_sizes
	bit<64> free_counts
	bit<8> scope
	bit<8> passed_kinds
	bit<64> new_task_sizes
	bit<64> new_task_counts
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
	bit<8> local_metadata__is_sized29
	bit<64> local_metadata__spare30
	bit<8> local_metadata__has_reply31
	bit<32> local_metadata__reply_addr32
	bit<16> local_metadata__reply_port33
	bit<16> local_metadata__reply_length34
	bit<32> local_metadata__target_zero35
	bit<8> local_metadata__target_is_recirculating36
	bit<32> pna_main_output_metadata_output_port
	bit<32> MainControlT_tmp
	bit<32> MainControlT_tmp_0
	bit<32> MainControlT_tmp_1
	bit<64> MainControlT_tmp_2
	bit<64> MainControlT_tmp_3
	bit<64> MainControlT_tmp_4
	bit<32> MainControlT_tmp_5
	bit<64> MainControlT_tmp_6
	bit<32> MainControlT_tmp_7
	bit<32> MainControlT_tmp_9
	bit<32> MainControlT_tmp_12
	bit<32> MainControlT_tmp_13
	bit<32> MainControlT_tmp_14
	bit<32> MainControlT_tmp_15
	bit<32> MainControlT_tmp_16
	bit<8> MainControlT_FirstPass_Admit_has_token
	bit<16> MainControlT_FirstPass_Admit_length
	bit<16> MainControlT_FirstPass_Admit_expected
	bit<64> MainControlT_FirstPass_Admit_match_token_tmp
	;oldname:MainControlT_FirstPass_Admit_StartList_CheckSequence_own_epoch
	bit<32> MainControlT_FirstPass_Admit_StartList_CheckSequence_own_ep0
	bit<64> MainControlT_FirstPass_Admit_StartList_CheckSequence_cell
	;oldname:MainControlT_FirstPass_Admit_StartList_CheckSequence_is_later
	bit<8> MainControlT_FirstPass_Admit_StartList_CheckSequence_is_lat1
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_2
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_3
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_4
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_5
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_6
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_7
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_8
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_9
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value
	;oldname:MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_value
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_va10
	;oldname:MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_replacer
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_11
	;oldname:MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_requests_between
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_12
	;oldname:MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocality_locality
	bit<8> MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13
	bit<8> mirrorSlot
	bit<16> mirrorSession
	bit<8> mirrorSlot_0
	bit<16> mirrorSession_0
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
regarray node_limit size 0x1 initval 0
regarray rack_limit size 0x1 initval 0
regarray rack_of_node0 size 0x10000 initval 0
regarray rack_of_node1 size 0x10000 initval 0
regarray rack_of_node2 size 0x10000 initval 0
regarray enqueued size 0x1 initval 0x0
regarray rejected size 0x1 initval 0x0
regarray repeated size 0x1 initval 0x0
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
	mov m.local_metadata__has_reply31 0x0
	extract h.ethernet
	extract h.ipv4
	extract h.udp
	extract h.falcon
	jmpeq FALCONPARSER_PARSE_NEW m.local_metadata__target_is_recirculating36 0x0
	extract h.ack
	extract h.task
	extract h.detail
	extract h.call
	extract h.recirc
	mov m.local_metadata__pass0 0x2
	jmpeq FALCONPARSER_PARSESTEP_ADD_FROM_LIST h.recirc.step 0x1
	jmpeq FALCONPARSER_PARSESTEP_TAKE_TASK h.recirc.step 0x2
	jmpeq FALCONPARSER_PARSESTEP_PEEK h.recirc.step 0x6
	jmpeq FALCONPARSER_PARSESTEP_PARSE_BATCH h.recirc.step 0x7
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
	mov m.local_metadata__capacity6 0x20000
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_PEEK :	mov m.local_metadata__queue_use4 0x4
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_PARSE_BATCH :	extract h.batch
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
	jmpeq FALCONPARSER_ACCEPT h.falcon.count 0x0
	extract h.payload_task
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
	FALCONPARSER_ACCEPT :	jmpneq LABEL_FALSE m.local_metadata__target_is_recirculating36 0x0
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
	LABEL_FALSE_4 :	jmpneq LABEL_FALSE_5 h.falcon.op 0x3
	jmpneq LABEL_FALSE_5 h.falcon.kind 0x1
	jmplt LABEL_END_3 m.MainControlT_FirstPass_Admit_length 0x20
	jmpgt LABEL_END_3 m.MainControlT_FirstPass_Admit_length h.udp.length
	mov m.MainControlT_FirstPass_Admit_expected m.MainControlT_FirstPass_Admit_length
	jmp LABEL_END_3
	jmp LABEL_END_3
	LABEL_FALSE_5 :	jmpneq LABEL_FALSE_7 h.falcon.op 0x1
	jmpneq LABEL_FALSE_7 h.submit.priority_high 0x0
	jmpgt LABEL_FALSE_7 h.submit.priority 0x3
	jmpneq LABEL_FALSE_8 h.falcon.kind 0x0
	jmpgt LABEL_FALSE_8 h.falcon.count 0x20
	mov m.MainControlT_FirstPass_Admit_expected h.falcon.count
	shl m.MainControlT_FirstPass_Admit_expected 0x5
	jmp LABEL_END_3
	LABEL_FALSE_8 :	jmpneq LABEL_END_3 h.falcon.kind 0x1
	jmpgt LABEL_END_3 h.falcon.count 0xB
	mov m.MainControlT_FirstPass_Admit_expected h.falcon.count
	shl m.MainControlT_FirstPass_Admit_expected 0x7
	jmp LABEL_END_3
	LABEL_FALSE_7 :	jmpneq LABEL_FALSE_10 h.falcon.op 0x2
	jmpneq LABEL_FALSE_10 h.falcon.kind 0x0
	jmpneq LABEL_TRUE_11 h.falcon.count 0x0
	jmpnv LABEL_END_3 h.room
	jmpneq LABEL_END_3 h.room.replaces 0x1
	LABEL_TRUE_11 :	mov m.MainControlT_FirstPass_Admit_expected 0x0
	jmp LABEL_END_3
	jmp LABEL_END_3
	LABEL_FALSE_10 :	jmpneq LABEL_END_3 h.falcon.kind 0x0
	jmpeq LABEL_TRUE_12 h.falcon.op 0x5
	jmpeq LABEL_TRUE_12 h.falcon.op 0x4
	jmp LABEL_END_3
	LABEL_TRUE_12 :	mov m.MainControlT_FirstPass_Admit_expected 0x0
	LABEL_END_3 :	jmpeq LABEL_FALSE_13 m.MainControlT_FirstPass_Admit_length m.MainControlT_FirstPass_Admit_expected
	regadd malformed m.local_metadata__target_zero35 0x1
	jmp LABEL_END_13
	LABEL_FALSE_13 :	jmpneq LABEL_FALSE_14 m.MainControlT_FirstPass_Admit_has_token 0x0
	regadd unauthorized m.local_metadata__target_zero35 0x1
	jmp LABEL_END_13
	LABEL_FALSE_14 :	mov m.local_metadata__pass0 0x1
	validate h.recirc
	mov h.recirc.sender_kind h.falcon.kind
	mov h.recirc.sender_status h.falcon.status
	mov h.recirc.sender_addr h.ipv4.src
	mov h.recirc.sender_port h.udp.src
	mov h.recirc.sender_ticket h.falcon.ticket
	mov h.recirc.return_step 0x0
	mov h.recirc.swap_count 0x0
	mov h.recirc.waiters_left 0x10000
	validate h.ack
	mov h.ack.epoch 0x0
	mov h.ack.add_ptr 0x0
	mov h.ack.retrieve_ptr 0x0
	mov h.ack.sequence 0x0
	mov h.ack.oldest_ptr 0x0
	validate h.task
	validate h.detail
	mov h.detail.tags 0x0
	mov h.recirc.sender_length m.MainControlT_FirstPass_Admit_length
	add h.recirc.sender_length 0x30
	jmpneq LABEL_FALSE_15 h.falcon.op 0x1
	mov h.recirc.tasks_left h.falcon.count
	mov h.recirc.list_step 0x1
	mov h.recirc.last_sequence 0x0
	mov h.recirc.is_duplicate 0x0
	jmpneq LABEL_FALSE_16 h.falcon.count 0x0
	mov h.recirc.list_priority h.submit.priority
	mov h.recirc.step 0x6
	jmp LABEL_END_13
	LABEL_FALSE_16 :	mov h.recirc.list_priority h.submit.priority
	mov h.recirc.step 0x1
	jmpneq LABEL_END_13 h.falcon.kind 0x1
	regrd m.MainControlT_FirstPass_Admit_StartList_CheckSequence_own_ep0 epoch 0x0
	mov m.MainControlT_FirstPass_Admit_StartList_CheckSequence_cell h.payload_task.job
	and m.MainControlT_FirstPass_Admit_StartList_CheckSequence_cell 0xFFFF
	mov m.MainControlT_FirstPass_Admit_StartList_CheckSequence_is_lat1 0x0
	jmpneq LABEL_FALSE_18 h.falcon.status 0x1
	jmpneq LABEL_FALSE_18 h.submit.epoch m.MainControlT_FirstPass_Admit_StartList_CheckSequence_own_ep0
	regrd h.recirc.last_sequence call_sequence m.MainControlT_FirstPass_Admit_StartList_CheckSequence_cell
	mov m.MainControlT_tmp h.submit.sequence
	sub m.MainControlT_tmp h.recirc.last_sequence
	mov m.MainControlT_tmp_0 m.MainControlT_tmp
	add m.MainControlT_tmp_0 0xFFFFFFFF
	jmplt LABEL_TRUE_19 m.MainControlT_tmp_0 0x7FFFFFFF
	jmp LABEL_END_18
	LABEL_TRUE_19 :	regwr call_sequence m.MainControlT_FirstPass_Admit_StartList_CheckSequence_cell h.submit.sequence
	mov h.recirc.last_sequence h.submit.sequence
	mov m.MainControlT_FirstPass_Admit_StartList_CheckSequence_is_lat1 0x1
	jmp LABEL_END_18
	LABEL_FALSE_18 :	regrd h.recirc.last_sequence call_sequence m.MainControlT_FirstPass_Admit_StartList_CheckSequence_cell
	LABEL_END_18 :	jmpneq LABEL_END_13 h.falcon.status 0x1
	jmpneq LABEL_END_13 m.MainControlT_FirstPass_Admit_StartList_CheckSequence_is_lat1 0x0
	mov h.recirc.is_duplicate 0x1
	mov h.recirc.step 0x6
	jmp LABEL_END_13
	jmp LABEL_END_13
	jmp LABEL_END_13
	LABEL_FALSE_15 :	jmpneq LABEL_FALSE_21 h.falcon.op 0x5
	mov h.recirc.step 0xA
	jmp LABEL_END_13
	LABEL_FALSE_21 :	jmpneq LABEL_FALSE_22 h.falcon.op 0x4
	mov h.recirc.step 0xB
	jmp LABEL_END_13
	LABEL_FALSE_22 :	mov h.recirc.executor_is_sender 0x1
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
	mov h.recirc.passed_kinds 0x0
	mov h.recirc.missing_tags h.request.tags
	xor h.recirc.missing_tags 0xFFFFFFFFFFFFFFFF
	jmpneq LABEL_END_23 h.falcon.kind 0x1
	mov h.recirc.return_step 0x7
	LABEL_END_23 :	jmpnv LABEL_FALSE_24 h.room
	mov h.recirc.free_sizes h.room.sizes
	or h.recirc.free_sizes 0x8000008000010000
	mov h.recirc.free_counts h.room.counts
	or h.recirc.free_counts 0x8080808080808080
	mov h.recirc.scope h.room.scope
	jmpneq LABEL_END_24 h.room.replaces 0x1
	regwr replacer_addr h.recirc.sender_port h.recirc.sender_addr
	regwr replacer_ticket h.recirc.sender_port h.recirc.sender_ticket
	jmp LABEL_END_24
	jmp LABEL_END_24
	LABEL_FALSE_24 :	mov h.recirc.free_sizes 0x8000008000010000
	mov h.recirc.free_counts 0x8080808080808080
	mov h.recirc.scope 0x0
	LABEL_END_24 :	jmpneq LABEL_FALSE_26 h.falcon.count 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_13
	LABEL_FALSE_26 :	mov h.recirc.step 0x2
	LABEL_END_13 :	jmpneq LABEL_FALSE_27 m.local_metadata__pass0 0x0
	drop
	jmp LABEL_END
	LABEL_FALSE_27 :	mov h.ipv4.src h.ipv4.dst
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
	mov m.local_metadata__target_is_recirculating36 0x1
	mov m.local_metadata__pass0 0x1
	regrd m.local_metadata__node_limit22 node_limit 0x0
	regrd m.local_metadata__rack_limit23 rack_limit 0x0
	jmpneq LABEL_FALSE_28 h.recirc.step 0x2
	regwr rack_of_node0 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node1 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node2 h.recirc.executor_node h.recirc.executor_rack
	jmp LABEL_END_28
	LABEL_FALSE_28 :	jmpeq LABEL_END_28 h.task.node0 0x0
	regrd m.local_metadata__rack024 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack125 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack226 rack_of_node2 h.task.node2
	LABEL_END_28 :	jmpneq LABEL_END_30 h.falcon.op 0x3
	jmpneq LABEL_END_30 h.falcon.kind 0x0
	regadd completed m.local_metadata__target_zero35 0x1
	jmpeq LABEL_END_30 h.task.submitter_port 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply31 0x1
	mov m.local_metadata__reply_addr32 h.task.submitter_addr
	mov m.local_metadata__reply_port33 h.task.submitter_port
	mov m.local_metadata__reply_length34 0x50
	LABEL_END_30 :	jmpneq LABEL_END_32 m.local_metadata__returns_task28 0x1
	regadd returned m.local_metadata__target_zero35 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply31 0x1
	mov m.local_metadata__reply_addr32 h.task.submitter_addr
	mov m.local_metadata__reply_port33 h.task.submitter_port
	mov m.local_metadata__reply_length34 0x50
	LABEL_END_32 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_33 m.local_metadata__has_reply31 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr32
	mov h.ipv4.length m.local_metadata__reply_length34
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port33
	mov h.udp.length m.local_metadata__reply_length34
	LABEL_END_33 :	jmpeq LABEL_FALSE_34 h.recirc.step 0x0
	jmpneq LABEL_END_35 m.local_metadata__has_reply31 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_35 :	recirculate
	jmp LABEL_END
	LABEL_FALSE_34 :	mov m.local_metadata__target_is_recirculating36 0x0
	invalidate h.recirc
	jmpneq LABEL_END m.local_metadata__has_reply31 0x0
	drop
	jmp LABEL_END
	LABEL_FALSE :	jmpneq LABEL_FALSE_37 h.recirc.step 0x1
	regrd m.local_metadata__capacity6 queue_limit 0x0
	mov h.recirc.priority h.recirc.list_priority
	jmp LABEL_END_37
	LABEL_FALSE_37 :	jmpneq LABEL_FALSE_38 h.recirc.step 0x2
	jmplt LABEL_FALSE_38 h.recirc.swap_count 0x20000
	jmpneq LABEL_FALSE_38 h.recirc.queues_left 0x4
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_37
	LABEL_FALSE_38 :	jmpneq LABEL_FALSE_39 h.recirc.step 0x6
	mov h.recirc.priority h.recirc.list_priority
	jmp LABEL_END_37
	LABEL_FALSE_39 :	jmpneq LABEL_END_37 h.recirc.step 0xC
	mov h.recirc.priority h.recirc.queues_left
	add h.recirc.priority 0xFF
	LABEL_END_37 :	jmpneq LABEL_FALSE_41 m.local_metadata__queue_use4 0x1
	jmpeq LABEL_END_42 h.recirc.priority 0x0
	jmpneq LABEL_END_43 h.recirc.priority 0x3
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_2 queued_3 0x0
	jmplt LABEL_TRUE_44 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_2 m.local_metadata__capacity6
	jmp LABEL_END_43
	LABEL_TRUE_44 :	jmpeq LABEL_END_43 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_2 0x20000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_2 0x1
	regwr queued_3 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_2
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_43 :	jmpneq LABEL_END_46 h.recirc.priority 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_3 queued_2 0x0
	jmplt LABEL_TRUE_47 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_3 m.local_metadata__capacity6
	jmp LABEL_END_46
	LABEL_TRUE_47 :	jmpeq LABEL_END_46 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_3 0x20000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_3 0x1
	regwr queued_2 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_3
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_46 :	jmpneq LABEL_END_42 h.recirc.priority 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_4 queued_1 0x0
	jmplt LABEL_TRUE_50 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_4 m.local_metadata__capacity6
	jmp LABEL_END_42
	LABEL_TRUE_50 :	jmpeq LABEL_END_42 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_4 0x20000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_4 0x1
	regwr queued_1 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_4
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_42 :	jmpneq LABEL_END_41 h.recirc.priority 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_5 queued 0x0
	jmplt LABEL_TRUE_53 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_5 m.local_metadata__capacity6
	jmp LABEL_END_41
	LABEL_TRUE_53 :	jmpeq LABEL_END_41 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_5 0x20000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_5 0x1
	regwr queued 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_5
	mov m.local_metadata__is_counted7 0x1
	jmp LABEL_END_41
	jmp LABEL_END_41
	LABEL_FALSE_41 :	jmpneq LABEL_END_41 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_56 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_56 h.recirc.queues_left 0x4
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_6 queued_3 0x0
	jmpeq LABEL_END_57 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_6 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_6 0xFFFFFFFF
	regwr queued_3 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_3_6
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_57 :	mov h.recirc.priority 0x3
	LABEL_END_56 :	jmpneq LABEL_END_58 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_58 h.recirc.queues_left 0x3
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_7 queued_2 0x0
	jmpeq LABEL_END_59 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_7 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_7 0xFFFFFFFF
	regwr queued_2 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_2_7
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_59 :	mov h.recirc.priority 0x2
	LABEL_END_58 :	jmpneq LABEL_END_60 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_60 h.recirc.queues_left 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_8 queued_1 0x0
	jmpeq LABEL_END_61 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_8 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_8 0xFFFFFFFF
	regwr queued_1 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_1_8
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_61 :	mov h.recirc.priority 0x1
	LABEL_END_60 :	jmpneq LABEL_END_41 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_41 h.recirc.queues_left 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_9 queued 0x0
	jmpeq LABEL_END_63 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_9 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_9 0xFFFFFFFF
	regwr queued 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_9
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_63 :	mov h.recirc.priority 0x0
	LABEL_END_41 :	jmpneq LABEL_FALSE_64 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_FALSE_64 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	mov m.MainControlT_tmp_12 m.local_metadata__pointer8
	add m.MainControlT_tmp_12 0x1
	regwr retrieve_ptr h.recirc.priority m.MainControlT_tmp_12
	jmp LABEL_END_64
	LABEL_FALSE_64 :	jmpneq LABEL_FALSE_65 h.recirc.sender_status 0x2
	jmpneq LABEL_FALSE_65 h.recirc.step 0x1
	jmpneq LABEL_FALSE_65 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	add m.local_metadata__pointer8 0xFFFFFFFF
	regwr retrieve_ptr h.recirc.priority m.local_metadata__pointer8
	jmp LABEL_END_64
	LABEL_FALSE_65 :	jmpneq LABEL_FALSE_66 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 add_ptr h.recirc.priority
	mov m.MainControlT_tmp_13 m.local_metadata__pointer8
	add m.MainControlT_tmp_13 0x1
	regwr add_ptr h.recirc.priority m.MainControlT_tmp_13
	jmp LABEL_END_64
	LABEL_FALSE_66 :	jmpeq LABEL_TRUE_67 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_TRUE_67 m.local_metadata__queue_use4 0x4
	jmp LABEL_END_64
	LABEL_TRUE_67 :	regrd m.local_metadata__tail_ptr9 add_ptr h.recirc.priority
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	LABEL_END_64 :	jmpneq LABEL_END_68 m.local_metadata__queue_use4 0x3
	mov m.MainControlT_tmp_1 h.recirc.swap_ptr
	sub m.MainControlT_tmp_1 m.local_metadata__pointer8
	jmpneq LABEL_END_68 m.local_metadata__queue_use4 0x3
	jmpgt LABEL_END_68 m.MainControlT_tmp_1 0x7FFFFFFF
	mov m.local_metadata__pointer8 h.recirc.swap_ptr
	LABEL_END_68 :	jmpneq LABEL_FALSE_70 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_FALSE_70 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x2
	mov h.recirc.swap_ptr m.local_metadata__pointer8
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_70
	LABEL_FALSE_70 :	jmpneq LABEL_FALSE_71 h.recirc.step 0x4
	jmpneq LABEL_FALSE_71 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x3
	jmp LABEL_END_70
	LABEL_FALSE_71 :	jmpneq LABEL_FALSE_72 h.recirc.sender_status 0x2
	jmpneq LABEL_FALSE_72 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.first_ptr m.local_metadata__pointer8
	add h.recirc.first_ptr 0xC0000000
	mov h.recirc.mark h.recirc.sender_kind
	jmp LABEL_END_70
	LABEL_FALSE_72 :	jmpneq LABEL_FALSE_73 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.first_ptr m.local_metadata__pointer8
	mov h.recirc.mark h.recirc.sender_kind
	jmp LABEL_END_70
	LABEL_FALSE_73 :	jmpneq LABEL_FALSE_74 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_FALSE_74 m.local_metadata__pointer8 m.local_metadata__tail_ptr9
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x3
	mov h.recirc.swap_ptr m.local_metadata__pointer8
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_70
	LABEL_FALSE_74 :	jmpneq LABEL_FALSE_75 m.local_metadata__queue_use4 0x4
	jmpeq LABEL_FALSE_75 m.local_metadata__pointer8 m.local_metadata__tail_ptr9
	mov m.local_metadata__task_cell_access10 0x2
	jmp LABEL_END_70
	LABEL_FALSE_75 :	jmpneq LABEL_END_70 m.local_metadata__queue_use4 0x4
	mov h.recirc.first_ptr m.local_metadata__pointer8
	mov h.recirc.mark 0x0
	LABEL_END_70 :	jmpeq LABEL_END_77 m.local_metadata__task_cell_access10 0x0
	mov m.local_metadata__task_cell_index11 m.local_metadata__pointer8
	and m.local_metadata__task_cell_index11 0x1FFFF
	jmpeq LABEL_END_78 h.recirc.priority 0x0
	mov m.MainControlT_tmp_7 m.local_metadata__pointer8
	and m.MainControlT_tmp_7 0x1FFFF
	mov m.MainControlT_tmp_9 h.recirc.priority
	shl m.MainControlT_tmp_9 0x11
	mov m.local_metadata__task_cell_index11 m.MainControlT_tmp_7
	or m.local_metadata__task_cell_index11 m.MainControlT_tmp_9
	LABEL_END_78 :	jmpneq LABEL_FALSE_79 m.local_metadata__task_cell_access10 0x2
	mov m.local_metadata__task_cell_access10 0x2
	regrd h.recirc.mark task_mark m.local_metadata__task_cell_index11
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata__task_cell_index11
	jmpeq LABEL_END_77 m.local_metadata__queue_use4 0x4
	regrd h.task.job task_job m.local_metadata__task_cell_index11
	regrd h.task.serial task_serial m.local_metadata__task_cell_index11
	regrd h.task.submitter_addr task_submitter_addr m.local_metadata__task_cell_index11
	regrd h.task.submitter_port task_submitter_port m.local_metadata__task_cell_index11
	regrd h.task.claim_port task_claim_port m.local_metadata__task_cell_index11
	regrd h.task.node0 task_node0 m.local_metadata__task_cell_index11
	regrd h.task.node1 task_node1 m.local_metadata__task_cell_index11
	regrd h.task.node2 task_node2 m.local_metadata__task_cell_index11
	regrd h.task.skips task_skips m.local_metadata__task_cell_index11
	jmpeq LABEL_END_77 h.recirc.mark 0x0
	regrd h.detail.tags task_tags m.local_metadata__task_cell_index11
	regrd h.call.function task_call0 m.local_metadata__task_cell_index11
	regrd h.call.need_sizes task_call1 m.local_metadata__task_cell_index11
	regrd h.call.need_counts task_call2 m.local_metadata__task_cell_index11
	regrd h.call.word3 task_call3 m.local_metadata__task_cell_index11
	regrd h.call.word4 task_call4 m.local_metadata__task_cell_index11
	regrd h.call.word5 task_call5 m.local_metadata__task_cell_index11
	regrd h.call.word6 task_call6 m.local_metadata__task_cell_index11
	regrd h.call.word7 task_call7 m.local_metadata__task_cell_index11
	regrd h.call.word8 task_call8 m.local_metadata__task_cell_index11
	regrd h.call.word9 task_call9 m.local_metadata__task_cell_index11
	regrd h.call.word10 task_call10 m.local_metadata__task_cell_index11
	jmp LABEL_END_77
	jmp LABEL_END_77
	LABEL_FALSE_79 :	jmpneq LABEL_FALSE_82 m.local_metadata__task_cell_access10 0x1
	mov m.local_metadata__task_cell_access10 0x1
	regwr task_mark m.local_metadata__task_cell_index11 h.recirc.mark
	regwr task_first_ptr m.local_metadata__task_cell_index11 h.recirc.first_ptr
	jmpeq LABEL_END_77 m.local_metadata__queue_use4 0x4
	regwr task_job m.local_metadata__task_cell_index11 h.payload_task.job
	regwr task_serial m.local_metadata__task_cell_index11 h.payload_task.serial
	regwr task_submitter_addr m.local_metadata__task_cell_index11 h.payload_task.submitter_addr
	regwr task_submitter_port m.local_metadata__task_cell_index11 h.payload_task.submitter_port
	regwr task_claim_port m.local_metadata__task_cell_index11 h.payload_task.claim_port
	regwr task_node0 m.local_metadata__task_cell_index11 h.payload_task.node0
	regwr task_node1 m.local_metadata__task_cell_index11 h.payload_task.node1
	regwr task_node2 m.local_metadata__task_cell_index11 h.payload_task.node2
	regwr task_skips m.local_metadata__task_cell_index11 h.payload_task.skips
	jmpeq LABEL_END_77 h.recirc.mark 0x0
	regwr task_tags m.local_metadata__task_cell_index11 h.payload_detail.tags
	regwr task_call0 m.local_metadata__task_cell_index11 h.payload_call.function
	regwr task_call1 m.local_metadata__task_cell_index11 h.payload_call.need_sizes
	regwr task_call2 m.local_metadata__task_cell_index11 h.payload_call.need_counts
	regwr task_call3 m.local_metadata__task_cell_index11 h.payload_call.word3
	regwr task_call4 m.local_metadata__task_cell_index11 h.payload_call.word4
	regwr task_call5 m.local_metadata__task_cell_index11 h.payload_call.word5
	regwr task_call6 m.local_metadata__task_cell_index11 h.payload_call.word6
	regwr task_call7 m.local_metadata__task_cell_index11 h.payload_call.word7
	regwr task_call8 m.local_metadata__task_cell_index11 h.payload_call.word8
	regwr task_call9 m.local_metadata__task_cell_index11 h.payload_call.word9
	regwr task_call10 m.local_metadata__task_cell_index11 h.payload_call.word10
	jmp LABEL_END_77
	jmp LABEL_END_77
	LABEL_FALSE_82 :	mov m.local_metadata__task_cell_access10 0x3
	regrd m.local_metadata__task_cell_old812 task_mark m.local_metadata__task_cell_index11
	regwr task_mark m.local_metadata__task_cell_index11 h.recirc.mark
	mov h.recirc.mark m.local_metadata__task_cell_old812
	regrd m.local_metadata__task_cell_old3214 task_first_ptr m.local_metadata__task_cell_index11
	regwr task_first_ptr m.local_metadata__task_cell_index11 h.recirc.first_ptr
	mov h.recirc.first_ptr m.local_metadata__task_cell_old3214
	jmpeq LABEL_END_77 m.local_metadata__queue_use4 0x4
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
	regrd m.local_metadata__task_cell_old6415 task_call0 m.local_metadata__task_cell_index11
	regwr task_call0 m.local_metadata__task_cell_index11 h.call.function
	mov h.call.function m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call1 m.local_metadata__task_cell_index11
	regwr task_call1 m.local_metadata__task_cell_index11 h.call.need_sizes
	mov h.call.need_sizes m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call2 m.local_metadata__task_cell_index11
	regwr task_call2 m.local_metadata__task_cell_index11 h.call.need_counts
	mov h.call.need_counts m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call3 m.local_metadata__task_cell_index11
	regwr task_call3 m.local_metadata__task_cell_index11 h.call.word3
	mov h.call.word3 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call4 m.local_metadata__task_cell_index11
	regwr task_call4 m.local_metadata__task_cell_index11 h.call.word4
	mov h.call.word4 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call5 m.local_metadata__task_cell_index11
	regwr task_call5 m.local_metadata__task_cell_index11 h.call.word5
	mov h.call.word5 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call6 m.local_metadata__task_cell_index11
	regwr task_call6 m.local_metadata__task_cell_index11 h.call.word6
	mov h.call.word6 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call7 m.local_metadata__task_cell_index11
	regwr task_call7 m.local_metadata__task_cell_index11 h.call.word7
	mov h.call.word7 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call8 m.local_metadata__task_cell_index11
	regwr task_call8 m.local_metadata__task_cell_index11 h.call.word8
	mov h.call.word8 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call9 m.local_metadata__task_cell_index11
	regwr task_call9 m.local_metadata__task_cell_index11 h.call.word9
	mov h.call.word9 m.local_metadata__task_cell_old6415
	regrd m.local_metadata__task_cell_old6415 task_call10 m.local_metadata__task_cell_index11
	regwr task_call10 m.local_metadata__task_cell_index11 h.call.word10
	mov h.call.word10 m.local_metadata__task_cell_old6415
	LABEL_END_77 :	jmpneq LABEL_END_86 m.local_metadata__task_cell_access10 0x1
	jmpnv LABEL_FALSE_87 h.payload_call
	jmpneq LABEL_FALSE_87 h.payload_call.function 0x0
	mov h.recirc.new_task_sizes h.payload_call.need_sizes
	mov h.recirc.new_task_counts h.payload_call.need_counts
	jmp LABEL_END_87
	LABEL_FALSE_87 :	mov h.recirc.new_task_sizes 0x0
	mov h.recirc.new_task_counts 0x0
	LABEL_END_87 :	jmpneq LABEL_FALSE_88 h.recirc.sender_kind 0x1
	mov h.recirc.new_task_tags h.payload_detail.tags
	invalidate h.payload_detail
	invalidate h.payload_call
	jmp LABEL_END_88
	LABEL_FALSE_88 :	mov h.recirc.new_task_tags 0x0
	LABEL_END_88 :	invalidate h.payload_task
	LABEL_END_86 :	jmpneq LABEL_FALSE_89 h.recirc.step 0x1
	jmpneq LABEL_FALSE_89 m.local_metadata__is_counted7 0x1
	mov h.recirc.waiters_left 0x10000
	mov m.local_metadata__waiters_use5 0x2
	jmp LABEL_END_89
	LABEL_FALSE_89 :	jmpneq LABEL_END_89 m.local_metadata__is_counted7 0x0
	jmpneq LABEL_END_89 h.recirc.step 0x2
	jmpgt LABEL_FALSE_91 h.recirc.tasks_wanted h.recirc.tasks_ahead
	mov h.recirc.tasks_wanted 0x0
	jmp LABEL_END_91
	LABEL_FALSE_91 :	sub h.recirc.tasks_wanted h.recirc.tasks_ahead
	LABEL_END_91 :	mov m.local_metadata__waiters_use5 0x1
	LABEL_END_89 :	jmpeq LABEL_END_92 m.local_metadata__waiters_use5 0x0
	jmpneq LABEL_FALSE_93 m.local_metadata__waiters_use5 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy waiters 0x0
	jmpeq LABEL_END_93 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy 0x0
	mov m.MainControlT_tmp_14 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	add m.MainControlT_tmp_14 0xFFFFFFFF
	regwr waiters 0x0 m.MainControlT_tmp_14
	jmp LABEL_END_93
	jmp LABEL_END_93
	LABEL_FALSE_93 :	jmpneq LABEL_END_93 m.local_metadata__waiters_use5 0x1
	jmpeq LABEL_END_93 h.recirc.tasks_wanted 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value waiters 0x0
	jmplt LABEL_TRUE_96 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x10000
	jmp LABEL_END_93
	LABEL_TRUE_96 :	jmpeq LABEL_END_93 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x10000
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x1
	regwr waiters 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value
	mov m.local_metadata__has_waiter2 0x1
	LABEL_END_93 :	jmpneq LABEL_FALSE_98 m.local_metadata__has_waiter2 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer waiter_add_ptr 0x0
	mov m.MainControlT_tmp_15 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_15 0x1
	regwr waiter_add_ptr 0x0 m.MainControlT_tmp_15
	mov m.local_metadata__waiter_cell_access16 0x1
	jmp LABEL_END_98
	LABEL_FALSE_98 :	jmpneq LABEL_END_98 m.local_metadata__waiters_use5 0x2
	jmpeq LABEL_END_98 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer waiter_retrieve_ptr 0x0
	mov m.MainControlT_tmp_16 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_16 0x1
	regwr waiter_retrieve_ptr 0x0 m.MainControlT_tmp_16
	mov m.local_metadata__waiter_cell_access16 0x2
	mov m.local_metadata__has_waiter2 0x1
	jmplt LABEL_TRUE_100 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy h.recirc.waiters_left
	jmp LABEL_END_98
	LABEL_TRUE_100 :	mov h.recirc.waiters_left m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	LABEL_END_98 :	jmpneq LABEL_END_92 m.local_metadata__has_waiter2 0x1
	mov m.local_metadata__waiter_cell_index17 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	and m.local_metadata__waiter_cell_index17 0xFFFF
	jmpneq LABEL_FALSE_102 m.local_metadata__waiter_cell_access16 0x2
	mov m.local_metadata__waiter_cell_access16 0x2
	regrd h.recirc.executor_addr waiter_addr m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_port waiter_port m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata__waiter_cell_index17
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_node waiter_node m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_rack waiter_rack m.local_metadata__waiter_cell_index17
	regrd h.recirc.missing_tags waiter_missing_tags m.local_metadata__waiter_cell_index17
	regrd h.recirc.free_sizes waiter_sizes m.local_metadata__waiter_cell_index17
	regrd h.recirc.free_counts waiter_counts m.local_metadata__waiter_cell_index17
	regrd h.recirc.scope waiter_scope m.local_metadata__waiter_cell_index17
	jmp LABEL_END_102
	LABEL_FALSE_102 :	jmpneq LABEL_FALSE_103 m.local_metadata__waiter_cell_access16 0x1
	mov m.local_metadata__waiter_cell_access16 0x1
	regwr waiter_addr m.local_metadata__waiter_cell_index17 h.recirc.executor_addr
	regwr waiter_port m.local_metadata__waiter_cell_index17 h.recirc.executor_port
	regwr waiter_ticket m.local_metadata__waiter_cell_index17 h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata__waiter_cell_index17 h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata__waiter_cell_index17 h.recirc.executor_node
	regwr waiter_rack m.local_metadata__waiter_cell_index17 h.recirc.executor_rack
	regwr waiter_missing_tags m.local_metadata__waiter_cell_index17 h.recirc.missing_tags
	regwr waiter_sizes m.local_metadata__waiter_cell_index17 h.recirc.free_sizes
	regwr waiter_counts m.local_metadata__waiter_cell_index17 h.recirc.free_counts
	regwr waiter_scope m.local_metadata__waiter_cell_index17 h.recirc.scope
	jmp LABEL_END_102
	LABEL_FALSE_103 :	mov m.local_metadata__waiter_cell_access16 0x3
	regwr waiter_addr m.local_metadata__waiter_cell_index17 h.recirc.executor_addr
	regwr waiter_port m.local_metadata__waiter_cell_index17 h.recirc.executor_port
	regwr waiter_ticket m.local_metadata__waiter_cell_index17 h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata__waiter_cell_index17 h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata__waiter_cell_index17 h.recirc.executor_node
	regwr waiter_rack m.local_metadata__waiter_cell_index17 h.recirc.executor_rack
	regwr waiter_missing_tags m.local_metadata__waiter_cell_index17 h.recirc.missing_tags
	regwr waiter_sizes m.local_metadata__waiter_cell_index17 h.recirc.free_sizes
	regwr waiter_counts m.local_metadata__waiter_cell_index17 h.recirc.free_counts
	regwr waiter_scope m.local_metadata__waiter_cell_index17 h.recirc.scope
	LABEL_END_102 :	jmpneq LABEL_FALSE_104 m.local_metadata__waiter_cell_access16 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value waiting_slots 0x0
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value
	jmp LABEL_END_92
	LABEL_FALSE_104 :	jmpneq LABEL_END_92 m.local_metadata__waiter_cell_access16 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_va10 waiting_slots 0x0
	sub m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_va10 h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_va10
	add h.recirc.waiters_left 0xFFFFFFFF
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	mov h.recirc.passed_kinds 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_11 replacer_addr h.recirc.executor_port
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_12 replacer_ticket h.recirc.executor_port
	sub m.MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_12 h.recirc.executor_ticket
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_12 0xFFFFFFFF
	jmpneq LABEL_END_92 m.MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_11 h.recirc.executor_addr
	jmplt LABEL_TRUE_107 m.MainControlT_LaterPass_Fetch_AccessWaiters_DropIfReplaced_12 0x7FFFFFFF
	jmp LABEL_END_92
	LABEL_TRUE_107 :	mov h.recirc.tasks_wanted 0x0
	mov h.recirc.queues_left 0x0
	LABEL_END_92 :	jmpneq LABEL_END_108 h.recirc.step 0x6
	regrd h.ack.epoch epoch 0x0
	mov h.ack.add_ptr m.local_metadata__tail_ptr9
	mov h.ack.retrieve_ptr m.local_metadata__pointer8
	mov h.ack.oldest_ptr h.recirc.first_ptr
	jmpneq LABEL_FALSE_109 h.recirc.sender_kind 0x0
	mov h.ack.sequence 0x0
	jmp LABEL_END_108
	LABEL_FALSE_109 :	mov h.ack.sequence h.recirc.last_sequence
	LABEL_END_108 :	mov m.local_metadata__pass0 0x2
	regrd m.local_metadata__node_limit22 node_limit 0x0
	regrd m.local_metadata__rack_limit23 rack_limit 0x0
	jmpeq LABEL_END_110 h.task.node0 0x0
	regrd m.local_metadata__rack024 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack125 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack226 rack_of_node2 h.task.node2
	LABEL_END_110 :	jmpeq LABEL_TRUE_111 h.recirc.step 0x1
	jmpeq LABEL_TRUE_111 h.recirc.step 0x9
	jmpeq LABEL_TRUE_112 h.recirc.step 0x2
	jmpeq LABEL_TRUE_112 h.recirc.step 0x3
	jmpneq LABEL_FALSE_113 h.recirc.step 0x6
	jmpneq LABEL_FALSE_114 h.recirc.is_duplicate 0x1
	regadd repeated m.local_metadata__target_zero35 h.recirc.tasks_left
	jmp LABEL_END_114
	LABEL_FALSE_114 :	regadd rejected m.local_metadata__target_zero35 h.recirc.tasks_left
	LABEL_END_114 :	mov h.falcon.ticket h.recirc.sender_ticket
	mov h.falcon.count h.recirc.tasks_left
	mov m.local_metadata__reply_addr32 h.recirc.sender_addr
	mov m.local_metadata__reply_port33 h.recirc.sender_port
	mov h.falcon.op 0x81
	mov h.falcon.kind h.recirc.sender_kind
	invalidate h.task
	invalidate h.detail
	invalidate h.call
	mov h.recirc.step 0x0
	mov m.local_metadata__has_reply31 0x1
	jmpneq LABEL_FALSE_115 m.local_metadata__rack_limit23 0x0
	mov h.falcon.status 0x0
	jmp LABEL_END_115
	LABEL_FALSE_115 :	mov h.falcon.status 0x2
	LABEL_END_115 :	jmpneq LABEL_FALSE_116 h.recirc.sender_kind 0x0
	mov m.local_metadata__reply_length34 h.recirc.tasks_left
	shl m.local_metadata__reply_length34 0x5
	jmp LABEL_END_116
	LABEL_FALSE_116 :	mov m.local_metadata__reply_length34 h.recirc.tasks_left
	shl m.local_metadata__reply_length34 0x7
	LABEL_END_116 :	add m.local_metadata__reply_length34 0x30
	jmp LABEL_END_111
	LABEL_FALSE_113 :	jmpneq LABEL_FALSE_117 h.recirc.step 0x7
	regadd completed m.local_metadata__target_zero35 h.batch.results
	mov h.falcon.status h.recirc.sender_status
	mov h.falcon.count 0x0
	mov m.local_metadata__reply_addr32 h.batch.submitter_addr
	mov m.local_metadata__reply_port33 h.batch.submitter_port
	mov m.local_metadata__reply_length34 h.recirc.sender_length
	mov h.falcon.op 0x83
	mov h.falcon.kind h.recirc.sender_kind
	invalidate h.task
	invalidate h.detail
	invalidate h.call
	mov h.recirc.step 0x0
	mov m.local_metadata__has_reply31 0x1
	jmp LABEL_END_111
	LABEL_FALSE_117 :	jmpneq LABEL_FALSE_118 h.recirc.step 0x4
	mov h.recirc.queues_left h.recirc.priority
	mov h.recirc.step 0x2
	jmpneq LABEL_END_111 m.local_metadata__has_task1 0x0
	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task28 0x1
	jmp LABEL_END_111
	jmp LABEL_END_111
	LABEL_FALSE_118 :	jmpneq LABEL_FALSE_120 h.recirc.step 0xC
	jmplt LABEL_FALSE_121 h.recirc.mark 0x2
	mov h.recirc.step 0xD
	jmp LABEL_END_111
	LABEL_FALSE_121 :	jmpneq LABEL_FALSE_122 h.recirc.priority 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_111
	LABEL_FALSE_122 :	mov h.recirc.queues_left h.recirc.priority
	jmp LABEL_END_111
	LABEL_FALSE_120 :	jmpneq LABEL_FALSE_123 h.recirc.step 0xD
	jmpneq LABEL_FALSE_124 m.local_metadata__has_task1 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_111
	LABEL_FALSE_124 :	jmplt LABEL_FALSE_125 h.recirc.mark 0x2
	mov h.falcon.status 0x4
	mov m.local_metadata__returns_task28 0x1
	mov h.recirc.step 0xC
	jmp LABEL_END_111
	LABEL_FALSE_125 :	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task28 0x1
	mov h.recirc.step 0x0
	jmp LABEL_END_111
	LABEL_FALSE_123 :	jmpneq LABEL_FALSE_126 m.local_metadata__has_waiter2 0x1
	jmpeq LABEL_FALSE_126 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.step
	jmp LABEL_END_126
	LABEL_FALSE_126 :	jmpneq LABEL_FALSE_127 h.recirc.step 0xA
	mov h.recirc.queues_left 0x4
	mov h.recirc.return_step 0xC
	jmp LABEL_END_126
	LABEL_FALSE_127 :	mov h.recirc.return_step 0x0
	LABEL_END_126 :	jmpeq LABEL_TRUE_128 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_TRUE_128 h.recirc.tasks_wanted 0x0
	jmpneq LABEL_FALSE_129 h.recirc.step 0xA
	mov h.falcon.op 0x85
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply31 0x1
	mov m.local_metadata__reply_addr32 h.recirc.executor_addr
	mov m.local_metadata__reply_port33 h.recirc.executor_port
	mov m.local_metadata__reply_length34 0x30
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_111
	LABEL_FALSE_129 :	jmpeq LABEL_FALSE_130 h.recirc.executor_addr h.recirc.sender_addr
	mov h.recirc.step 0x2
	jmp LABEL_END_111
	LABEL_FALSE_130 :	jmpeq LABEL_FALSE_131 h.recirc.executor_port h.recirc.sender_port
	mov h.recirc.step 0x2
	jmp LABEL_END_111
	LABEL_FALSE_131 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_111
	LABEL_TRUE_128 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_111
	LABEL_TRUE_112 :	jmpneq LABEL_FALSE_132 m.local_metadata__has_task1 0x1
	mov m.local_metadata__is_eligible27 0x1
	jmpeq LABEL_END_133 h.recirc.mark 0x0
	mov m.MainControlT_tmp_3 h.detail.tags
	and m.MainControlT_tmp_3 h.recirc.missing_tags
	jmpeq LABEL_END_134 m.MainControlT_tmp_3 0x0
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_134 :	jmpneq LABEL_END_133 m.local_metadata__is_eligible27 0x0
	jmpeq LABEL_END_133 h.recirc.mark 0x21
	add h.recirc.mark 0x1
	LABEL_END_133 :	mov m.local_metadata__is_sized29 0x0
	jmpeq LABEL_FALSE_136 h.recirc.mark 0x0
	jmpneq LABEL_FALSE_136 h.call.function 0x0
	jmpeq LABEL_FALSE_136 h.call.need_sizes 0x0
	mov m.local_metadata__is_sized29 0x1
	jmpneq LABEL_END_137 m.local_metadata__is_eligible27 0x1
	mov m.local_metadata__spare30 0x8000008000010000
	jmpeq LABEL_END_138 h.call.need_sizes 0x0
	mov m.local_metadata__spare30 h.recirc.free_sizes
	sub m.local_metadata__spare30 h.call.need_sizes
	LABEL_END_138 :	and m.local_metadata__spare30 0x8000008000010000
	jmpeq LABEL_END_139 m.local_metadata__spare30 0x8000008000010000
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_139 :	mov m.local_metadata__spare30 0x8080808080808080
	jmpeq LABEL_END_140 h.call.need_counts 0x0
	mov m.local_metadata__spare30 h.recirc.free_counts
	sub m.local_metadata__spare30 h.call.need_counts
	LABEL_END_140 :	and m.local_metadata__spare30 0x8080808080808080
	jmpeq LABEL_END_141 m.local_metadata__spare30 0x8080808080808080
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_141 :	mov m.MainControlT_tmp_4 h.call.need_counts
	and m.MainControlT_tmp_4 0x7F
	jmpneq LABEL_FALSE_142 m.MainControlT_tmp_4 0x0
	jmpneq LABEL_END_142 h.recirc.scope 0x2
	mov m.local_metadata__is_eligible27 0x0
	jmp LABEL_END_142
	jmp LABEL_END_142
	LABEL_FALSE_142 :	jmpneq LABEL_END_142 m.local_metadata__is_eligible27 0x0
	or h.recirc.passed_kinds 0x2
	LABEL_END_142 :	jmpneq LABEL_END_137 m.local_metadata__is_eligible27 0x0
	or h.recirc.passed_kinds 0x1
	LABEL_END_137 :	jmpneq LABEL_END_136 m.local_metadata__is_eligible27 0x0
	mov h.recirc.mark 0x2
	jmp LABEL_END_136
	jmp LABEL_END_136
	LABEL_FALSE_136 :	jmpeq LABEL_END_136 h.recirc.scope 0x0
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_136 :	jmpneq LABEL_END_148 m.local_metadata__is_eligible27 0x1
	jmpeq LABEL_END_148 h.task.node0 0x0
	jmpgt LABEL_FALSE_149 m.local_metadata__node_limit22 h.task.skips
	mov m.local_metadata__node_limit22 0x0
	jmp LABEL_END_149
	LABEL_FALSE_149 :	sub m.local_metadata__node_limit22 h.task.skips
	LABEL_END_149 :	jmpgt LABEL_FALSE_150 m.local_metadata__rack_limit23 h.task.skips
	mov m.local_metadata__rack_limit23 0x0
	jmp LABEL_END_150
	LABEL_FALSE_150 :	sub m.local_metadata__rack_limit23 h.task.skips
	LABEL_END_150 :	jmpneq LABEL_FALSE_151 h.task.node0 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x0
	jmp LABEL_END_151
	LABEL_FALSE_151 :	jmpneq LABEL_FALSE_152 h.task.node1 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x0
	jmp LABEL_END_151
	LABEL_FALSE_152 :	jmpneq LABEL_FALSE_153 h.task.node2 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x0
	jmp LABEL_END_151
	LABEL_FALSE_153 :	jmpneq LABEL_FALSE_154 h.recirc.executor_rack 0x0
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x2
	jmp LABEL_END_151
	LABEL_FALSE_154 :	jmpneq LABEL_FALSE_155 m.local_metadata__rack024 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x1
	jmp LABEL_END_151
	LABEL_FALSE_155 :	jmpneq LABEL_FALSE_156 m.local_metadata__rack125 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x1
	jmp LABEL_END_151
	LABEL_FALSE_156 :	jmpneq LABEL_FALSE_157 m.local_metadata__rack226 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x1
	jmp LABEL_END_151
	LABEL_FALSE_157 :	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x2
	LABEL_END_151 :	jmpneq LABEL_FALSE_158 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x0
	regadd placed_node m.local_metadata__target_zero35 0x1
	jmp LABEL_END_148
	LABEL_FALSE_158 :	jmpneq LABEL_FALSE_159 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x1
	jmpneq LABEL_FALSE_159 m.local_metadata__node_limit22 0x0
	regadd placed_rack m.local_metadata__target_zero35 0x1
	jmp LABEL_END_148
	LABEL_FALSE_159 :	jmpneq LABEL_FALSE_160 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocal13 0x2
	jmpneq LABEL_FALSE_160 m.local_metadata__rack_limit23 0x0
	regadd placed_remote m.local_metadata__target_zero35 0x1
	jmp LABEL_END_148
	LABEL_FALSE_160 :	mov m.local_metadata__is_eligible27 0x0
	mov m.MainControlT_tmp_5 h.recirc.tasks_passed
	sub m.MainControlT_tmp_5 h.recirc.tasks_passed_before
	jmpgt LABEL_END_148 m.MainControlT_tmp_5 0x7FFFFFFF
	add h.task.skips 0x1
	regadd skipped m.local_metadata__target_zero35 0x1
	LABEL_END_148 :	jmpneq LABEL_FALSE_162 m.local_metadata__is_eligible27 0x1
	regadd dispatched m.local_metadata__target_zero35 0x1
	add h.recirc.tasks_wanted 0xFFFF
	mov h.recirc.queues_left 0x4
	mov h.recirc.tasks_passed_before h.recirc.tasks_passed
	mov h.recirc.tasks_passed 0x0
	mov h.falcon.status h.recirc.passed_kinds
	jmpneq LABEL_FALSE_163 m.local_metadata__is_sized29 0x1
	mov h.recirc.tasks_wanted 0x0
	jmp LABEL_END_163
	LABEL_FALSE_163 :	mov m.MainControlT_tmp_6 h.recirc.free_sizes
	and m.MainControlT_tmp_6 0xFFFF
	jmpeq LABEL_END_163 m.MainControlT_tmp_6 0x0
	add h.recirc.free_sizes 0xFFFFFFFFFFFFFFFF
	LABEL_END_163 :	jmpneq LABEL_END_165 h.recirc.return_step 0x9
	mov h.recirc.return_step h.recirc.list_step
	LABEL_END_165 :	mov h.falcon.op 0x82
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply31 0x1
	mov m.local_metadata__reply_addr32 h.recirc.executor_addr
	mov m.local_metadata__reply_port33 h.recirc.executor_port
	mov m.local_metadata__reply_length34 0x50
	jmpeq LABEL_END_166 h.recirc.mark 0x0
	mov h.falcon.kind 0x1
	mov m.local_metadata__reply_length34 0xB0
	LABEL_END_166 :	jmpneq LABEL_FALSE_167 h.recirc.tasks_wanted 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_111
	LABEL_FALSE_167 :	mov h.recirc.step 0x2
	jmp LABEL_END_111
	LABEL_FALSE_162 :	jmpneq LABEL_FALSE_168 h.recirc.step 0x2
	jmpneq LABEL_FALSE_168 h.recirc.mark 0x21
	add h.recirc.swap_count 0x1
	mov h.falcon.status 0x4
	mov m.local_metadata__returns_task28 0x1
	jmp LABEL_END_111
	LABEL_FALSE_168 :	add h.recirc.swap_count 0x1
	add h.recirc.tasks_passed 0x1
	mov h.recirc.step 0x3
	jmp LABEL_END_111
	LABEL_FALSE_132 :	jmpneq LABEL_FALSE_169 h.recirc.step 0x3
	mov h.recirc.step 0x4
	jmp LABEL_END_111
	LABEL_FALSE_169 :	jmpneq LABEL_FALSE_170 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_FALSE_170 h.recirc.tasks_wanted 0x0
	regadd unparked m.local_metadata__target_zero35 0x1
	jmp LABEL_END_170
	LABEL_FALSE_170 :	jmpneq LABEL_END_170 h.recirc.executor_is_sender 0x1
	mov h.falcon.status h.recirc.passed_kinds
	mov h.falcon.op 0x84
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply31 0x1
	mov m.local_metadata__reply_addr32 h.recirc.executor_addr
	mov m.local_metadata__reply_port33 h.recirc.executor_port
	mov m.local_metadata__reply_length34 0x30
	LABEL_END_170 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_111
	LABEL_TRUE_111 :	jmpneq LABEL_END_172 m.local_metadata__has_task1 0x1
	regadd enqueued m.local_metadata__target_zero35 0x1
	add h.recirc.tasks_left 0xFFFF
	LABEL_END_172 :	jmpeq LABEL_TRUE_173 h.recirc.tasks_left 0x0
	jmpneq LABEL_END_173 h.recirc.step 0x1
	jmpneq LABEL_END_173 m.local_metadata__has_task1 0x0
	LABEL_TRUE_173 :	mov h.recirc.list_step 0x6
	LABEL_END_173 :	jmpneq LABEL_FALSE_174 m.local_metadata__has_waiter2 0x1
	mov h.recirc.step 0x2
	jmpneq LABEL_FALSE_175 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.list_step
	jmp LABEL_END_175
	LABEL_FALSE_175 :	mov h.recirc.return_step 0x9
	LABEL_END_175 :	mov m.local_metadata__is_eligible27 0x1
	mov m.MainControlT_tmp_2 h.recirc.new_task_tags
	and m.MainControlT_tmp_2 h.recirc.missing_tags
	jmpeq LABEL_END_176 m.MainControlT_tmp_2 0x0
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_176 :	mov m.local_metadata__spare30 0x8000008000010000
	jmpeq LABEL_END_177 h.recirc.new_task_sizes 0x0
	mov m.local_metadata__spare30 h.recirc.free_sizes
	sub m.local_metadata__spare30 h.recirc.new_task_sizes
	LABEL_END_177 :	and m.local_metadata__spare30 0x8000008000010000
	jmpeq LABEL_END_178 m.local_metadata__spare30 0x8000008000010000
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_178 :	mov m.local_metadata__spare30 0x8080808080808080
	jmpeq LABEL_END_179 h.recirc.new_task_counts 0x0
	mov m.local_metadata__spare30 h.recirc.free_counts
	sub m.local_metadata__spare30 h.recirc.new_task_counts
	LABEL_END_179 :	and m.local_metadata__spare30 0x8080808080808080
	jmpeq LABEL_END_180 m.local_metadata__spare30 0x8080808080808080
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_180 :	jmpeq LABEL_END_181 h.recirc.scope 0x0
	jmpneq LABEL_END_181 h.recirc.new_task_sizes 0x0
	mov m.local_metadata__is_eligible27 0x0
	LABEL_END_181 :	jmpneq LABEL_END_111 m.local_metadata__is_eligible27 0x0
	mov h.recirc.queues_left 0x0
	jmp LABEL_END_111
	jmp LABEL_END_111
	LABEL_FALSE_174 :	mov h.recirc.step h.recirc.list_step
	LABEL_END_111 :	jmpneq LABEL_END_183 m.local_metadata__returns_task28 0x1
	regadd returned m.local_metadata__target_zero35 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply31 0x1
	mov m.local_metadata__reply_addr32 h.task.submitter_addr
	mov m.local_metadata__reply_port33 h.task.submitter_port
	mov m.local_metadata__reply_length34 0x50
	LABEL_END_183 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_184 m.local_metadata__has_reply31 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr32
	mov h.ipv4.length m.local_metadata__reply_length34
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port33
	mov h.udp.length m.local_metadata__reply_length34
	LABEL_END_184 :	jmpeq LABEL_FALSE_185 h.recirc.step 0x0
	jmpneq LABEL_END_186 m.local_metadata__has_reply31 0x1
	mov m.mirrorSlot_0 0x0
	mov m.mirrorSession_0 0x1
	mirror m.mirrorSlot_0 m.mirrorSession_0
	LABEL_END_186 :	recirculate
	jmp LABEL_END
	LABEL_FALSE_185 :	mov m.local_metadata__target_is_recirculating36 0x0
	invalidate h.recirc
	jmpneq LABEL_END m.local_metadata__has_reply31 0x0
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
	emit h.batch
	emit h.payload_task
	emit h.payload_detail
	emit h.payload_call
	tx m.pna_main_output_metadata_output_port
}


