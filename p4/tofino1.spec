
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
	bit<32> MainControlT_tmp
	bit<32> MainControlT_tmp_0
	bit<32> MainControlT_tmp_1
	bit<32> MainControlT_tmp_3
	bit<32> MainControlT_tmp_6
	bit<32> MainControlT_tmp_7
	bit<32> MainControlT_tmp_8
	bit<32> MainControlT_tmp_9
	bit<32> MainControlT_tmp_10
	bit<8> MainControlT_FirstPass_Admit_has_token
	bit<16> MainControlT_FirstPass_Admit_length
	bit<16> MainControlT_FirstPass_Admit_expected
	bit<64> MainControlT_FirstPass_Admit_match_token_tmp
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_0
	;oldname:MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_take_value
	bit<32> MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_1
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_add_value
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value
	;oldname:MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_value
	bit<32> MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val2
	;oldname:MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocality_locality
	bit<8> MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3
	bit<8> mirrorSlot
	bit<16> mirrorSession
	bit<8> mirrorSlot_0
	bit<16> mirrorSession_0
}
metadata instanceof metadata_t

regarray token size 0x1 initval 0
regarray malformed size 0x1 initval 0x0
regarray unauthorized size 0x1 initval 0x0
regarray queue_limit size 0x1 initval 0x10000
regarray queued size 0x1 initval 0
regarray add_ptr size 0x1 initval 0
regarray retrieve_ptr size 0x1 initval 0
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
regarray waiters size 0x1 initval 0
regarray waiter_add_ptr size 0x1 initval 0
regarray waiter_retrieve_ptr size 0x1 initval 0
regarray waiter_addr size 0x2000 initval 0
regarray waiter_port size 0x2000 initval 0
regarray waiter_ticket size 0x2000 initval 0
regarray waiter_wanted size 0x2000 initval 0
regarray waiter_node size 0x2000 initval 0
regarray waiter_rack size 0x2000 initval 0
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
	extract h.recirc
	mov m.local_metadata__pass0 0x2
	jmpeq FALCONPARSER_PARSESTEP_ADD_FROM_LIST h.recirc.step 0x1
	jmpeq FALCONPARSER_PARSESTEP_TAKE_TASK h.recirc.step 0x2
	jmpeq FALCONPARSER_PARSESTEP_PEEK h.recirc.step 0x6
	jmpeq FALCONPARSER_PARSESTEP_SWAP h.recirc.step 0x3
	jmpeq FALCONPARSER_PARSESTEP_PUT_BACK h.recirc.step 0x4
	mov m.local_metadata__waiters_use5 0x2
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_TAKE_TASK :	mov m.local_metadata__queue_use4 0x2
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_SWAP :	mov m.local_metadata__queue_use4 0x3
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_PUT_BACK :	mov m.local_metadata__queue_use4 0x1
	mov m.local_metadata__capacity6 0x10000
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_PEEK :	mov m.local_metadata__queue_use4 0x4
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_PARSESTEP_ADD_FROM_LIST :	mov m.local_metadata__queue_use4 0x1
	extract h.payload_task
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
	jmpneq LABEL_FALSE_13 h.falcon.op 0x1
	mov h.recirc.tasks_left h.falcon.count
	mov h.recirc.list_step 0x1
	jmplt LABEL_FALSE_14 h.submit.priority 0x1
	mov h.recirc.list_priority 0x0
	mov h.recirc.step 0x6
	jmp LABEL_END_11
	LABEL_FALSE_14 :	jmpeq LABEL_TRUE_15 h.falcon.count 0x0
	jmpeq LABEL_TRUE_15 h.falcon.kind 0x1
	mov h.recirc.list_priority h.submit.priority
	mov h.recirc.step 0x1
	jmp LABEL_END_11
	LABEL_TRUE_15 :	mov h.recirc.list_priority h.submit.priority
	mov h.recirc.step 0x6
	jmp LABEL_END_11
	LABEL_FALSE_13 :	jmpneq LABEL_FALSE_16 h.falcon.op 0x5
	mov h.recirc.step 0xA
	jmp LABEL_END_11
	LABEL_FALSE_16 :	jmpneq LABEL_FALSE_17 h.falcon.op 0x4
	mov h.recirc.step 0xB
	jmp LABEL_END_11
	LABEL_FALSE_17 :	mov h.recirc.executor_is_sender 0x1
	mov h.recirc.executor_addr h.ipv4.src
	mov h.recirc.executor_port h.udp.src
	mov h.recirc.executor_ticket h.falcon.ticket
	mov h.recirc.tasks_wanted h.falcon.count
	mov h.recirc.tasks_ahead h.request.ahead
	mov h.recirc.executor_node h.request.node
	mov h.recirc.executor_rack h.request.rack
	mov h.recirc.queues_left 0x1
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	jmpneq LABEL_FALSE_18 h.falcon.count 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_11
	LABEL_FALSE_18 :	jmpnv LABEL_FALSE_19 h.room
	jmpeq LABEL_FALSE_19 h.room.scope 0x0
	mov h.recirc.step 0x0
	jmp LABEL_END_11
	LABEL_FALSE_19 :	mov h.recirc.step 0x2
	LABEL_END_11 :	jmpneq LABEL_FALSE_20 m.local_metadata__pass0 0x0
	drop
	jmp LABEL_END
	LABEL_FALSE_20 :	mov h.ipv4.src h.ipv4.dst
	mov h.udp.src h.udp.dst
	mov m.local_metadata__target_is_recirculating34 0x1
	mov m.local_metadata__pass0 0x1
	regrd m.local_metadata__node_limit22 node_limit 0x0
	regrd m.local_metadata__rack_limit23 rack_limit 0x0
	jmpneq LABEL_FALSE_21 h.recirc.step 0x2
	regwr rack_of_node0 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node1 h.recirc.executor_node h.recirc.executor_rack
	regwr rack_of_node2 h.recirc.executor_node h.recirc.executor_rack
	jmp LABEL_END_21
	LABEL_FALSE_21 :	jmpeq LABEL_END_21 h.task.node0 0x0
	regrd m.local_metadata__rack024 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack125 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack226 rack_of_node2 h.task.node2
	LABEL_END_21 :	jmpneq LABEL_END_23 h.falcon.op 0x3
	jmpneq LABEL_END_23 h.falcon.kind 0x0
	regadd completed m.local_metadata__target_zero33 0x1
	jmpeq LABEL_END_23 h.task.submitter_port 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.task.submitter_addr
	mov m.local_metadata__reply_port31 h.task.submitter_port
	mov m.local_metadata__reply_length32 0x50
	LABEL_END_23 :	jmpneq LABEL_END_25 m.local_metadata__returns_task28 0x1
	regadd returned m.local_metadata__target_zero33 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.task.submitter_addr
	mov m.local_metadata__reply_port31 h.task.submitter_port
	mov m.local_metadata__reply_length32 0x50
	LABEL_END_25 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_26 m.local_metadata__has_reply29 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr30
	mov h.ipv4.length m.local_metadata__reply_length32
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port31
	mov h.udp.length m.local_metadata__reply_length32
	LABEL_END_26 :	jmpeq LABEL_FALSE_27 h.recirc.step 0x0
	jmpneq LABEL_END_28 m.local_metadata__has_reply29 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_28 :	recirculate
	jmp LABEL_END
	LABEL_FALSE_27 :	mov m.local_metadata__target_is_recirculating34 0x0
	invalidate h.recirc
	jmpneq LABEL_END m.local_metadata__has_reply29 0x0
	drop
	jmp LABEL_END
	LABEL_FALSE :	jmpneq LABEL_FALSE_30 h.recirc.step 0x1
	regrd m.local_metadata__capacity6 queue_limit 0x0
	mov h.recirc.priority h.recirc.list_priority
	jmp LABEL_END_30
	LABEL_FALSE_30 :	jmpneq LABEL_FALSE_31 h.recirc.step 0x2
	jmplt LABEL_FALSE_31 h.recirc.swap_count 0x10000
	jmpneq LABEL_FALSE_31 h.recirc.queues_left 0x1
	mov m.local_metadata__queue_use4 0x0
	jmp LABEL_END_30
	LABEL_FALSE_31 :	jmpneq LABEL_END_30 h.recirc.step 0x6
	mov h.recirc.priority h.recirc.list_priority
	LABEL_END_30 :	jmpneq LABEL_FALSE_33 m.local_metadata__queue_use4 0x1
	jmpneq LABEL_END_33 h.recirc.priority 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_0 queued 0x0
	jmplt LABEL_TRUE_35 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_0 m.local_metadata__capacity6
	jmp LABEL_END_33
	LABEL_TRUE_35 :	jmpeq LABEL_END_33 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_0 0x10000
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_0 0x1
	regwr queued 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_0
	mov m.local_metadata__is_counted7 0x1
	jmp LABEL_END_33
	jmp LABEL_END_33
	LABEL_FALSE_33 :	jmpneq LABEL_END_33 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_END_33 m.local_metadata__is_counted7 0x0
	jmplt LABEL_END_33 h.recirc.queues_left 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_1 queued 0x0
	jmpeq LABEL_END_39 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_1 0x0
	add m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_1 0xFFFFFFFF
	regwr queued 0x0 m.MainControlT_LaterPass_Fetch_AccessQueue_CountTask_count_0_1
	mov m.local_metadata__is_counted7 0x1
	LABEL_END_39 :	mov h.recirc.priority 0x0
	LABEL_END_33 :	jmpneq LABEL_FALSE_40 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_FALSE_40 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	mov m.MainControlT_tmp_6 m.local_metadata__pointer8
	add m.MainControlT_tmp_6 0x1
	regwr retrieve_ptr h.recirc.priority m.MainControlT_tmp_6
	jmp LABEL_END_40
	LABEL_FALSE_40 :	jmpneq LABEL_FALSE_41 h.recirc.sender_status 0x2
	jmpneq LABEL_FALSE_41 h.recirc.step 0x1
	jmpneq LABEL_FALSE_41 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	add m.local_metadata__pointer8 0xFFFFFFFF
	regwr retrieve_ptr h.recirc.priority m.local_metadata__pointer8
	jmp LABEL_END_40
	LABEL_FALSE_41 :	jmpneq LABEL_FALSE_42 m.local_metadata__is_counted7 0x1
	regrd m.local_metadata__pointer8 add_ptr h.recirc.priority
	mov m.MainControlT_tmp_7 m.local_metadata__pointer8
	add m.MainControlT_tmp_7 0x1
	regwr add_ptr h.recirc.priority m.MainControlT_tmp_7
	jmp LABEL_END_40
	LABEL_FALSE_42 :	jmpeq LABEL_TRUE_43 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_TRUE_43 m.local_metadata__queue_use4 0x4
	jmp LABEL_END_40
	LABEL_TRUE_43 :	regrd m.local_metadata__tail_ptr9 add_ptr h.recirc.priority
	regrd m.local_metadata__pointer8 retrieve_ptr h.recirc.priority
	LABEL_END_40 :	jmpneq LABEL_END_44 m.local_metadata__queue_use4 0x3
	mov m.MainControlT_tmp h.recirc.swap_ptr
	sub m.MainControlT_tmp m.local_metadata__pointer8
	jmpneq LABEL_END_44 m.local_metadata__queue_use4 0x3
	jmpgt LABEL_END_44 m.MainControlT_tmp 0x7FFFFFFF
	mov m.local_metadata__pointer8 h.recirc.swap_ptr
	LABEL_END_44 :	jmpneq LABEL_FALSE_46 m.local_metadata__queue_use4 0x2
	jmpneq LABEL_FALSE_46 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x2
	mov h.recirc.swap_ptr m.local_metadata__pointer8
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_46
	LABEL_FALSE_46 :	jmpneq LABEL_FALSE_47 h.recirc.step 0x4
	jmpneq LABEL_FALSE_47 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x3
	jmp LABEL_END_46
	LABEL_FALSE_47 :	jmpneq LABEL_FALSE_48 h.recirc.sender_status 0x2
	jmpneq LABEL_FALSE_48 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.first_ptr m.local_metadata__pointer8
	add h.recirc.first_ptr 0xC0000000
	jmp LABEL_END_46
	LABEL_FALSE_48 :	jmpneq LABEL_FALSE_49 m.local_metadata__is_counted7 0x1
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x1
	mov h.payload_task.submitter_addr h.recirc.sender_addr
	mov h.payload_task.submitter_port h.recirc.sender_port
	mov h.recirc.first_ptr m.local_metadata__pointer8
	jmp LABEL_END_46
	LABEL_FALSE_49 :	jmpneq LABEL_FALSE_50 m.local_metadata__queue_use4 0x3
	jmpeq LABEL_FALSE_50 m.local_metadata__pointer8 m.local_metadata__tail_ptr9
	mov m.local_metadata__has_task1 0x1
	mov m.local_metadata__task_cell_access10 0x3
	mov h.recirc.swap_ptr m.local_metadata__pointer8
	add h.recirc.swap_ptr 0x1
	jmp LABEL_END_46
	LABEL_FALSE_50 :	jmpneq LABEL_FALSE_51 m.local_metadata__queue_use4 0x4
	jmpeq LABEL_FALSE_51 m.local_metadata__pointer8 m.local_metadata__tail_ptr9
	mov m.local_metadata__task_cell_access10 0x2
	jmp LABEL_END_46
	LABEL_FALSE_51 :	jmpneq LABEL_END_46 m.local_metadata__queue_use4 0x4
	mov h.recirc.first_ptr m.local_metadata__pointer8
	LABEL_END_46 :	jmpeq LABEL_END_53 m.local_metadata__task_cell_access10 0x0
	mov m.local_metadata__task_cell_index11 m.local_metadata__pointer8
	and m.local_metadata__task_cell_index11 0xFFFF
	jmpeq LABEL_END_54 h.recirc.priority 0x0
	mov m.MainControlT_tmp_1 m.local_metadata__pointer8
	and m.MainControlT_tmp_1 0xFFFF
	mov m.MainControlT_tmp_3 h.recirc.priority
	shl m.MainControlT_tmp_3 0x10
	mov m.local_metadata__task_cell_index11 m.MainControlT_tmp_1
	or m.local_metadata__task_cell_index11 m.MainControlT_tmp_3
	LABEL_END_54 :	jmpneq LABEL_FALSE_55 m.local_metadata__task_cell_access10 0x2
	mov m.local_metadata__task_cell_access10 0x2
	regrd h.recirc.first_ptr task_first_ptr m.local_metadata__task_cell_index11
	jmpeq LABEL_END_53 m.local_metadata__queue_use4 0x4
	regrd h.task.job task_job m.local_metadata__task_cell_index11
	regrd h.task.serial task_serial m.local_metadata__task_cell_index11
	regrd h.task.submitter_addr task_submitter_addr m.local_metadata__task_cell_index11
	regrd h.task.submitter_port task_submitter_port m.local_metadata__task_cell_index11
	regrd h.task.claim_port task_claim_port m.local_metadata__task_cell_index11
	regrd h.task.node0 task_node0 m.local_metadata__task_cell_index11
	regrd h.task.node1 task_node1 m.local_metadata__task_cell_index11
	regrd h.task.node2 task_node2 m.local_metadata__task_cell_index11
	regrd h.task.skips task_skips m.local_metadata__task_cell_index11
	jmp LABEL_END_53
	jmp LABEL_END_53
	LABEL_FALSE_55 :	jmpneq LABEL_FALSE_57 m.local_metadata__task_cell_access10 0x1
	mov m.local_metadata__task_cell_access10 0x1
	regwr task_first_ptr m.local_metadata__task_cell_index11 h.recirc.first_ptr
	jmpeq LABEL_END_53 m.local_metadata__queue_use4 0x4
	regwr task_job m.local_metadata__task_cell_index11 h.payload_task.job
	regwr task_serial m.local_metadata__task_cell_index11 h.payload_task.serial
	regwr task_submitter_addr m.local_metadata__task_cell_index11 h.payload_task.submitter_addr
	regwr task_submitter_port m.local_metadata__task_cell_index11 h.payload_task.submitter_port
	regwr task_claim_port m.local_metadata__task_cell_index11 h.payload_task.claim_port
	regwr task_node0 m.local_metadata__task_cell_index11 h.payload_task.node0
	regwr task_node1 m.local_metadata__task_cell_index11 h.payload_task.node1
	regwr task_node2 m.local_metadata__task_cell_index11 h.payload_task.node2
	regwr task_skips m.local_metadata__task_cell_index11 h.payload_task.skips
	jmp LABEL_END_53
	jmp LABEL_END_53
	LABEL_FALSE_57 :	mov m.local_metadata__task_cell_access10 0x3
	regrd m.local_metadata__task_cell_old3214 task_first_ptr m.local_metadata__task_cell_index11
	regwr task_first_ptr m.local_metadata__task_cell_index11 h.recirc.first_ptr
	mov h.recirc.first_ptr m.local_metadata__task_cell_old3214
	jmpeq LABEL_END_53 m.local_metadata__queue_use4 0x4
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
	LABEL_END_53 :	jmpneq LABEL_END_60 m.local_metadata__task_cell_access10 0x1
	invalidate h.payload_task
	LABEL_END_60 :	jmpneq LABEL_FALSE_61 h.recirc.step 0x1
	jmpneq LABEL_FALSE_61 m.local_metadata__is_counted7 0x1
	mov h.recirc.waiters_left 0x2000
	mov m.local_metadata__waiters_use5 0x2
	jmp LABEL_END_61
	LABEL_FALSE_61 :	jmpneq LABEL_END_61 m.local_metadata__is_counted7 0x0
	jmpneq LABEL_END_61 h.recirc.step 0x2
	jmpgt LABEL_FALSE_63 h.recirc.tasks_wanted h.recirc.tasks_ahead
	mov h.recirc.tasks_wanted 0x0
	jmp LABEL_END_63
	LABEL_FALSE_63 :	sub h.recirc.tasks_wanted h.recirc.tasks_ahead
	LABEL_END_63 :	mov m.local_metadata__waiters_use5 0x1
	LABEL_END_61 :	jmpeq LABEL_END_64 m.local_metadata__waiters_use5 0x0
	jmpneq LABEL_FALSE_65 m.local_metadata__waiters_use5 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy waiters 0x0
	jmpeq LABEL_END_65 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy 0x0
	mov m.MainControlT_tmp_8 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	add m.MainControlT_tmp_8 0xFFFFFFFF
	regwr waiters 0x0 m.MainControlT_tmp_8
	jmp LABEL_END_65
	jmp LABEL_END_65
	LABEL_FALSE_65 :	jmpneq LABEL_END_65 m.local_metadata__waiters_use5 0x1
	jmpeq LABEL_END_65 h.recirc.tasks_wanted 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value waiters 0x0
	jmplt LABEL_TRUE_68 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x2000
	jmp LABEL_END_65
	LABEL_TRUE_68 :	jmpeq LABEL_END_65 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x2000
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value 0x1
	regwr waiters 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_value
	mov m.local_metadata__has_waiter2 0x1
	LABEL_END_65 :	jmpneq LABEL_FALSE_70 m.local_metadata__has_waiter2 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer waiter_add_ptr 0x0
	mov m.MainControlT_tmp_9 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_9 0x1
	regwr waiter_add_ptr 0x0 m.MainControlT_tmp_9
	mov m.local_metadata__waiter_cell_access16 0x1
	jmp LABEL_END_70
	LABEL_FALSE_70 :	jmpneq LABEL_END_70 m.local_metadata__waiters_use5 0x2
	jmpeq LABEL_END_70 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy 0x0
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer waiter_retrieve_ptr 0x0
	mov m.MainControlT_tmp_10 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	add m.MainControlT_tmp_10 0x1
	regwr waiter_retrieve_ptr 0x0 m.MainControlT_tmp_10
	mov m.local_metadata__waiter_cell_access16 0x2
	mov m.local_metadata__has_waiter2 0x1
	jmplt LABEL_TRUE_72 m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy h.recirc.waiters_left
	jmp LABEL_END_70
	LABEL_TRUE_72 :	mov h.recirc.waiters_left m.MainControlT_LaterPass_Fetch_AccessWaiters_occupancy
	LABEL_END_70 :	jmpneq LABEL_END_64 m.local_metadata__has_waiter2 0x1
	mov m.local_metadata__waiter_cell_index17 m.MainControlT_LaterPass_Fetch_AccessWaiters_pointer
	and m.local_metadata__waiter_cell_index17 0x1FFF
	jmpneq LABEL_FALSE_74 m.local_metadata__waiter_cell_access16 0x2
	mov m.local_metadata__waiter_cell_access16 0x2
	regrd h.recirc.executor_addr waiter_addr m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_port waiter_port m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_ticket waiter_ticket m.local_metadata__waiter_cell_index17
	regrd h.recirc.tasks_wanted waiter_wanted m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_node waiter_node m.local_metadata__waiter_cell_index17
	regrd h.recirc.executor_rack waiter_rack m.local_metadata__waiter_cell_index17
	jmp LABEL_END_74
	LABEL_FALSE_74 :	jmpneq LABEL_FALSE_75 m.local_metadata__waiter_cell_access16 0x1
	mov m.local_metadata__waiter_cell_access16 0x1
	regwr waiter_addr m.local_metadata__waiter_cell_index17 h.recirc.executor_addr
	regwr waiter_port m.local_metadata__waiter_cell_index17 h.recirc.executor_port
	regwr waiter_ticket m.local_metadata__waiter_cell_index17 h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata__waiter_cell_index17 h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata__waiter_cell_index17 h.recirc.executor_node
	regwr waiter_rack m.local_metadata__waiter_cell_index17 h.recirc.executor_rack
	jmp LABEL_END_74
	LABEL_FALSE_75 :	mov m.local_metadata__waiter_cell_access16 0x3
	regwr waiter_addr m.local_metadata__waiter_cell_index17 h.recirc.executor_addr
	regwr waiter_port m.local_metadata__waiter_cell_index17 h.recirc.executor_port
	regwr waiter_ticket m.local_metadata__waiter_cell_index17 h.recirc.executor_ticket
	regwr waiter_wanted m.local_metadata__waiter_cell_index17 h.recirc.tasks_wanted
	regwr waiter_node m.local_metadata__waiter_cell_index17 h.recirc.executor_node
	regwr waiter_rack m.local_metadata__waiter_cell_index17 h.recirc.executor_rack
	LABEL_END_74 :	jmpneq LABEL_FALSE_76 m.local_metadata__waiter_cell_access16 0x1
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value waiting_slots 0x0
	add m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_add_slots_value
	jmp LABEL_END_64
	LABEL_FALSE_76 :	jmpneq LABEL_END_64 m.local_metadata__waiter_cell_access16 0x2
	regrd m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val2 waiting_slots 0x0
	sub m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val2 h.recirc.tasks_wanted
	regwr waiting_slots 0x0 m.MainControlT_LaterPass_Fetch_AccessWaiters_remove_slots_val2
	add h.recirc.waiters_left 0xFFFFFFFF
	mov h.recirc.executor_is_sender 0x0
	mov h.recirc.tasks_ahead 0x0
	mov h.recirc.queues_left 0x1
	mov h.recirc.tasks_passed 0x0
	mov h.recirc.tasks_passed_before 0x0
	LABEL_END_64 :	jmpneq LABEL_END_78 h.recirc.step 0x6
	regrd h.ack.epoch epoch 0x0
	mov h.ack.add_ptr m.local_metadata__tail_ptr9
	mov h.ack.retrieve_ptr m.local_metadata__pointer8
	mov h.ack.oldest_ptr h.recirc.first_ptr
	jmpneq LABEL_END_78 h.recirc.sender_kind 0x0
	mov h.ack.sequence 0x103
	LABEL_END_78 :	mov m.local_metadata__pass0 0x2
	regrd m.local_metadata__node_limit22 node_limit 0x0
	regrd m.local_metadata__rack_limit23 rack_limit 0x0
	jmpeq LABEL_END_80 h.task.node0 0x0
	regrd m.local_metadata__rack024 rack_of_node0 h.task.node0
	regrd m.local_metadata__rack125 rack_of_node1 h.task.node1
	regrd m.local_metadata__rack226 rack_of_node2 h.task.node2
	LABEL_END_80 :	jmpeq LABEL_TRUE_81 h.recirc.step 0x1
	jmpeq LABEL_TRUE_81 h.recirc.step 0x9
	jmpeq LABEL_TRUE_82 h.recirc.step 0x2
	jmpeq LABEL_TRUE_82 h.recirc.step 0x3
	jmpneq LABEL_FALSE_83 h.recirc.step 0x6
	regadd rejected m.local_metadata__target_zero33 h.recirc.tasks_left
	mov h.falcon.ticket h.recirc.sender_ticket
	mov h.falcon.count h.recirc.tasks_left
	mov m.local_metadata__reply_addr30 h.recirc.sender_addr
	mov m.local_metadata__reply_port31 h.recirc.sender_port
	mov h.falcon.op 0x81
	mov h.falcon.kind h.recirc.sender_kind
	invalidate h.task
	mov h.recirc.step 0x0
	mov m.local_metadata__has_reply29 0x1
	jmpneq LABEL_FALSE_84 m.local_metadata__rack_limit23 0x0
	mov h.falcon.status 0x3C
	jmp LABEL_END_84
	LABEL_FALSE_84 :	mov h.falcon.status 0x3E
	LABEL_END_84 :	jmpneq LABEL_FALSE_85 h.recirc.sender_kind 0x0
	mov m.local_metadata__reply_length32 h.recirc.tasks_left
	shl m.local_metadata__reply_length32 0x5
	jmp LABEL_END_85
	LABEL_FALSE_85 :	mov m.local_metadata__reply_length32 h.recirc.tasks_left
	shl m.local_metadata__reply_length32 0x7
	LABEL_END_85 :	add m.local_metadata__reply_length32 0x30
	jmp LABEL_END_81
	LABEL_FALSE_83 :	jmpneq LABEL_FALSE_86 h.recirc.step 0x4
	mov h.recirc.queues_left h.recirc.priority
	mov h.recirc.step 0x2
	jmpneq LABEL_END_81 m.local_metadata__has_task1 0x0
	mov h.falcon.status 0x2
	mov m.local_metadata__returns_task28 0x1
	jmp LABEL_END_81
	jmp LABEL_END_81
	LABEL_FALSE_86 :	jmpneq LABEL_FALSE_88 m.local_metadata__has_waiter2 0x1
	jmpeq LABEL_FALSE_88 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.step
	jmp LABEL_END_88
	LABEL_FALSE_88 :	mov h.recirc.return_step 0x0
	LABEL_END_88 :	jmpeq LABEL_TRUE_89 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_TRUE_89 h.recirc.tasks_wanted 0x0
	jmpneq LABEL_FALSE_90 h.recirc.step 0xA
	mov h.falcon.op 0x85
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.recirc.executor_addr
	mov m.local_metadata__reply_port31 h.recirc.executor_port
	mov m.local_metadata__reply_length32 0x30
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_81
	LABEL_FALSE_90 :	jmpeq LABEL_FALSE_91 h.recirc.executor_addr h.recirc.sender_addr
	mov h.recirc.step 0x2
	jmp LABEL_END_81
	LABEL_FALSE_91 :	jmpeq LABEL_FALSE_92 h.recirc.executor_port h.recirc.sender_port
	mov h.recirc.step 0x2
	jmp LABEL_END_81
	LABEL_FALSE_92 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_81
	LABEL_TRUE_89 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_81
	LABEL_TRUE_82 :	jmpneq LABEL_FALSE_93 m.local_metadata__has_task1 0x1
	mov m.local_metadata__is_eligible27 0x1
	jmpeq LABEL_END_94 h.task.node0 0x0
	jmpgt LABEL_FALSE_95 m.local_metadata__node_limit22 h.task.skips
	mov m.local_metadata__node_limit22 0x0
	jmp LABEL_END_95
	LABEL_FALSE_95 :	sub m.local_metadata__node_limit22 h.task.skips
	LABEL_END_95 :	jmpgt LABEL_FALSE_96 m.local_metadata__rack_limit23 h.task.skips
	mov m.local_metadata__rack_limit23 0x0
	jmp LABEL_END_96
	LABEL_FALSE_96 :	sub m.local_metadata__rack_limit23 h.task.skips
	LABEL_END_96 :	jmpneq LABEL_FALSE_97 h.task.node0 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x0
	jmp LABEL_END_97
	LABEL_FALSE_97 :	jmpneq LABEL_FALSE_98 h.task.node1 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x0
	jmp LABEL_END_97
	LABEL_FALSE_98 :	jmpneq LABEL_FALSE_99 h.task.node2 h.recirc.executor_node
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x0
	jmp LABEL_END_97
	LABEL_FALSE_99 :	jmpneq LABEL_FALSE_100 h.recirc.executor_rack 0x0
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x2
	jmp LABEL_END_97
	LABEL_FALSE_100 :	jmpneq LABEL_FALSE_101 m.local_metadata__rack024 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x1
	jmp LABEL_END_97
	LABEL_FALSE_101 :	jmpneq LABEL_FALSE_102 m.local_metadata__rack125 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x1
	jmp LABEL_END_97
	LABEL_FALSE_102 :	jmpneq LABEL_FALSE_103 m.local_metadata__rack226 h.recirc.executor_rack
	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x1
	jmp LABEL_END_97
	LABEL_FALSE_103 :	mov m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x2
	LABEL_END_97 :	jmpneq LABEL_FALSE_104 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x0
	regadd placed_node m.local_metadata__target_zero33 0x1
	jmp LABEL_END_94
	LABEL_FALSE_104 :	jmpneq LABEL_FALSE_105 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x1
	jmpneq LABEL_FALSE_105 m.local_metadata__node_limit22 0x0
	regadd placed_rack m.local_metadata__target_zero33 0x1
	jmp LABEL_END_94
	LABEL_FALSE_105 :	jmpneq LABEL_FALSE_106 m.MainControlT_LaterPass_Decide_Serve_CheckPolicy_CheckLocali3 0x2
	jmpneq LABEL_FALSE_106 m.local_metadata__rack_limit23 0x0
	regadd placed_remote m.local_metadata__target_zero33 0x1
	jmp LABEL_END_94
	LABEL_FALSE_106 :	mov m.local_metadata__is_eligible27 0x0
	mov m.MainControlT_tmp_0 h.recirc.tasks_passed
	sub m.MainControlT_tmp_0 h.recirc.tasks_passed_before
	jmpgt LABEL_END_94 m.MainControlT_tmp_0 0x7FFFFFFF
	add h.task.skips 0x1
	regadd skipped m.local_metadata__target_zero33 0x1
	LABEL_END_94 :	jmpneq LABEL_FALSE_108 m.local_metadata__is_eligible27 0x1
	regadd dispatched m.local_metadata__target_zero33 0x1
	add h.recirc.tasks_wanted 0xFFFF
	mov h.recirc.queues_left 0x1
	mov h.recirc.tasks_passed_before h.recirc.tasks_passed
	mov h.recirc.tasks_passed 0x0
	mov h.falcon.status 0x3C
	jmpneq LABEL_END_109 h.recirc.return_step 0x9
	mov h.recirc.return_step h.recirc.list_step
	LABEL_END_109 :	mov h.falcon.op 0x82
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.recirc.executor_addr
	mov m.local_metadata__reply_port31 h.recirc.executor_port
	mov m.local_metadata__reply_length32 0x50
	jmpneq LABEL_FALSE_110 h.recirc.tasks_wanted 0x0
	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_81
	LABEL_FALSE_110 :	mov h.recirc.step 0x2
	jmp LABEL_END_81
	LABEL_FALSE_108 :	add h.recirc.swap_count 0x1
	add h.recirc.tasks_passed 0x1
	mov h.recirc.step 0x3
	jmp LABEL_END_81
	LABEL_FALSE_93 :	jmpneq LABEL_FALSE_111 h.recirc.step 0x3
	mov h.recirc.step 0x4
	jmp LABEL_END_81
	LABEL_FALSE_111 :	jmpneq LABEL_FALSE_112 m.local_metadata__has_waiter2 0x0
	jmpeq LABEL_FALSE_112 h.recirc.tasks_wanted 0x0
	regadd unparked m.local_metadata__target_zero33 0x1
	jmp LABEL_END_112
	LABEL_FALSE_112 :	jmpneq LABEL_END_112 h.recirc.executor_is_sender 0x1
	mov h.falcon.status 0x3C
	mov h.falcon.op 0x84
	mov h.falcon.kind 0x0
	mov h.falcon.count h.recirc.tasks_wanted
	mov h.falcon.ticket h.recirc.executor_ticket
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.recirc.executor_addr
	mov m.local_metadata__reply_port31 h.recirc.executor_port
	mov m.local_metadata__reply_length32 0x30
	LABEL_END_112 :	mov h.recirc.step h.recirc.return_step
	jmp LABEL_END_81
	LABEL_TRUE_81 :	jmpneq LABEL_END_114 m.local_metadata__has_task1 0x1
	regadd enqueued m.local_metadata__target_zero33 0x1
	add h.recirc.tasks_left 0xFFFF
	LABEL_END_114 :	jmpeq LABEL_TRUE_115 h.recirc.tasks_left 0x0
	jmpneq LABEL_END_115 h.recirc.step 0x1
	jmpneq LABEL_END_115 m.local_metadata__has_task1 0x0
	LABEL_TRUE_115 :	mov h.recirc.list_step 0x6
	LABEL_END_115 :	jmpneq LABEL_FALSE_116 m.local_metadata__has_waiter2 0x1
	mov h.recirc.step 0x2
	jmpneq LABEL_FALSE_117 h.recirc.waiters_left 0x0
	mov h.recirc.return_step h.recirc.list_step
	jmp LABEL_END_81
	LABEL_FALSE_117 :	mov h.recirc.return_step 0x9
	jmp LABEL_END_81
	LABEL_FALSE_116 :	mov h.recirc.step h.recirc.list_step
	LABEL_END_81 :	jmpneq LABEL_END_118 m.local_metadata__returns_task28 0x1
	regadd returned m.local_metadata__target_zero33 0x1
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.falcon.count 0x0
	mov m.local_metadata__has_reply29 0x1
	mov m.local_metadata__reply_addr30 h.task.submitter_addr
	mov m.local_metadata__reply_port31 h.task.submitter_port
	mov m.local_metadata__reply_length32 0x50
	LABEL_END_118 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpneq LABEL_END_119 m.local_metadata__has_reply29 0x1
	mov h.ipv4.dst m.local_metadata__reply_addr30
	mov h.ipv4.length m.local_metadata__reply_length32
	add h.ipv4.length 0x14
	mov h.udp.dst m.local_metadata__reply_port31
	mov h.udp.length m.local_metadata__reply_length32
	LABEL_END_119 :	jmpeq LABEL_FALSE_120 h.recirc.step 0x0
	jmpneq LABEL_END_121 m.local_metadata__has_reply29 0x1
	mov m.mirrorSlot_0 0x0
	mov m.mirrorSession_0 0x1
	mirror m.mirrorSlot_0 m.mirrorSession_0
	LABEL_END_121 :	recirculate
	jmp LABEL_END
	LABEL_FALSE_120 :	mov m.local_metadata__target_is_recirculating34 0x0
	invalidate h.recirc
	jmpneq LABEL_END m.local_metadata__has_reply29 0x0
	drop
	LABEL_END :	emit h.ethernet
	emit h.ipv4
	emit h.udp
	emit h.falcon
	emit h.ack
	emit h.task
	emit h.recirc
	emit h.payload_task
	tx m.pna_main_output_metadata_output_port
}


