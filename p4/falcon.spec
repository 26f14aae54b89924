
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
	bit<32> priority_or_epoch
	bit<32> node_or_add_ptr
	bit<32> rack_or_retrieve_ptr
	bit<64> tags_or_oldest
}

struct task_t {
	bit<64> job
	bit<64> serial
	bit<32> home_addr
	bit<16> home_port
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

struct loop_t {
	bit<8> step
	bit<8> resume
	bit<8> sender_kind
	bit<16> sender_length
	bit<16> sender_port
	bit<32> sender_addr
	bit<32> sender_ticket
	bit<32> sender_priority
	bit<16> left
	bit<32> accepted
	bit<8> is_repeat
	bit<32> unvisited
	bit<64> needs
	bit<8> asking
	bit<32> executor_addr
	bit<16> executor_port
	bit<32> executor_ticket
	bit<16> wanted
	bit<16> node
	bit<16> rack
	bit<64> lacks
	bit<32> open
	bit<32> level
	bit<32> cursor
	bit<32> swaps
	bit<32> passed
	bit<32> seen
	bit<32> origin
	bit<8> mark
}

header ethernet instanceof ethernet_t
header ipv4 instanceof ipv4_t
header udp instanceof udp_t
header falcon instanceof falcon_t
header task instanceof task_t
header detail instanceof detail_t
header loop instanceof loop_t
header head instanceof task_t
header head_detail instanceof detail_t

struct metadata_t {
	bit<32> pna_main_parser_input_metadata_pass
	bit<32> pna_main_input_metadata_input_port
	bit<32> local_metadata_port
	bit<8> local_metadata_replying
	bit<8> local_metadata_found
	bit<8> local_metadata_reach
	bit<32> local_metadata_held
	bit<32> local_metadata_limit
	bit<32> local_metadata_pointer
	bit<32> local_metadata_index
	bit<8> local_metadata_word8
	bit<16> local_metadata_word16
	bit<32> local_metadata_word32
	bit<64> local_metadata_word64
	bit<32> pna_main_output_metadata_output_port
	bit<64> MainControlT_tmp
	bit<32> MainControlT_tmp_0
	bit<64> MainControlT_tmp_1
	bit<32> MainControlT_tmp_2
	bit<32> MainControlT_tmp_3
	bit<64> MainControlT_tmp_4
	bit<32> MainControlT_tmp_5
	bit<16> MainControlT_tmp_6
	bit<16> MainControlT_tmp_7
	bit<32> MainControlT_tmp_8
	bit<32> MainControlT_tmp_9
	bit<32> MainControlT_tmp_11
	bit<32> MainControlT_tmp_12
	bit<32> MainControlT_tmp_13
	bit<32> MainControlT_tmp_14
	bit<32> MainControlT_tmp_16
	bit<32> MainControlT_tmp_17
	bit<32> MainControlT_tmp_18
	bit<32> MainControlT_tmp_19
	bit<32> MainControlT_tmp_20
	bit<32> MainControlT_tmp_21
	bit<32> MainControlT_tmp_22
	bit<32> MainControlT_tmp_23
	bit<64> MainControlT_tmp_25
	bit<64> MainControlT_tmp_27
	bit<32> MainControlT_tmp_28
	bit<64> MainControlT_tmp_29
	bit<64> MainControlT_tmp_30
	bit<64> MainControlT_tmp_31
	bit<32> MainControlT_tmp_32
	bit<32> MainControlT_tmp_33
	bit<32> MainControlT_tmp_35
	bit<32> MainControlT_tmp_36
	bit<32> MainControlT_tmp_37
	bit<32> MainControlT_tmp_38
	bit<32> MainControlT_tmp_39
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
regarray task_origin size 0x80000 initval 0
regarray task_job size 0x80000 initval 0
regarray task_serial size 0x80000 initval 0
regarray task_home_addr size 0x80000 initval 0
regarray task_home_port size 0x80000 initval 0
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
regarray waiter_lacks size 0x10000 initval 0
regarray waiting_slots size 0x1 initval 0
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
	jmpeq FALCONPARSER_ARRIVED m.pna_main_parser_input_metadata_pass 0x0
	extract h.task
	extract h.detail
	extract h.loop
	jmpeq FALCONPARSER_REST_OF_LIST h.loop.step 0x1
	jmpeq FALCONPARSER_BRIEF_HEAD h.loop.step 0x7
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_REST_OF_LIST :	jmpeq FALCONPARSER_BRIEF_HEAD h.loop.sender_kind 0x0
	jmp FALCONPARSER_FULL_HEAD
	FALCONPARSER_ARRIVED :	jmpeq FALCONPARSER_COMPLETION h.falcon.op 0x3
	jmpeq FALCONPARSER_SUBMISSION h.falcon.op 0x1
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_SUBMISSION :	jmpeq FALCONPARSER_ACCEPT h.falcon.count 0x0
	jmpeq FALCONPARSER_BRIEF_HEAD h.falcon.kind 0x0
	FALCONPARSER_FULL_HEAD :	extract h.head
	extract h.head_detail
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_COMPLETION :	jmpeq FALCONPARSER_COMPLETED_TASK h.falcon.kind 0x0
	jmp FALCONPARSER_BRIEF_HEAD
	FALCONPARSER_COMPLETED_TASK :	extract h.task
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_BRIEF_HEAD :	extract h.head
	FALCONPARSER_ACCEPT :	mov m.local_metadata_port m.pna_main_input_metadata_input_port
	mov m.local_metadata_replying 0x0
	mov m.local_metadata_found 0x0
	jmpnv LABEL_FALSE h.loop
	jmp LABEL_END
	LABEL_FALSE :	regrd m.local_metadata_word64 token 0x0
	validate h.loop
	mov h.loop.step 0x0
	mov h.loop.resume 0x0
	jmpneq LABEL_END_0 h.ethernet.ethertype 0x800
	jmpneq LABEL_END_0 h.ipv4.version_ihl 0x45
	jmpneq LABEL_END_0 h.ipv4.protocol 0x11
	jmpneq LABEL_END_0 h.falcon.magic_and_version 0x466102
	jmpneq LABEL_FALSE_1 h.falcon.kind 0x0
	mov m.local_metadata_word16 0x30
	jmpneq LABEL_FALSE_2 h.falcon.op 0x3
	mov m.local_metadata_word16 0x50
	mov h.loop.step 0x8
	jmp LABEL_END_1
	LABEL_FALSE_2 :	jmpneq LABEL_FALSE_3 h.falcon.op 0x2
	jmpeq LABEL_END_1 h.falcon.count 0x0
	mov h.loop.step 0x5
	jmp LABEL_END_1
	jmp LABEL_END_1
	LABEL_FALSE_3 :	jmpneq LABEL_FALSE_5 h.falcon.op 0x1
	jmpgt LABEL_END_1 h.falcon.count 0x20
	mov m.MainControlT_tmp_6 h.falcon.count
	shl m.MainControlT_tmp_6 0x5
	mov m.local_metadata_word16 m.MainControlT_tmp_6
	add m.local_metadata_word16 0x30
	mov h.loop.step 0x1
	jmp LABEL_END_1
	jmp LABEL_END_1
	LABEL_FALSE_5 :	jmpneq LABEL_FALSE_7 h.falcon.op 0x5
	mov h.loop.step 0xA
	jmp LABEL_END_1
	LABEL_FALSE_7 :	jmpneq LABEL_END_1 h.falcon.op 0x4
	mov h.loop.step 0xB
	jmp LABEL_END_1
	LABEL_FALSE_1 :	jmpneq LABEL_END_1 h.falcon.kind 0x1
	mov m.local_metadata_word16 h.udp.length
	jmpneq LABEL_FALSE_10 h.falcon.op 0x1
	jmpgt LABEL_FALSE_10 h.falcon.count 0xB
	mov m.MainControlT_tmp_7 h.falcon.count
	shl m.MainControlT_tmp_7 0x7
	mov m.local_metadata_word16 m.MainControlT_tmp_7
	add m.local_metadata_word16 0x30
	mov h.loop.step 0x1
	jmp LABEL_END_1
	LABEL_FALSE_10 :	jmpneq LABEL_END_1 h.falcon.op 0x3
	jmplt LABEL_END_1 h.udp.length 0x50
	mov h.loop.step 0x7
	jmpeq LABEL_END_1 h.falcon.count 0x0
	mov h.loop.step 0x5
	mov h.loop.resume 0x7
	LABEL_END_1 :	jmpeq LABEL_FALSE_13 h.udp.length m.local_metadata_word16
	mov h.loop.step 0x0
	jmp LABEL_END_0
	LABEL_FALSE_13 :	jmpneq LABEL_END_0 h.loop.step 0x1
	jmplt LABEL_FALSE_15 h.falcon.priority_or_epoch 0x4
	mov h.loop.step 0x0
	jmp LABEL_END_0
	LABEL_FALSE_15 :	jmpneq LABEL_FALSE_16 h.falcon.count 0x0
	mov h.loop.step 0x6
	jmp LABEL_END_0
	LABEL_FALSE_16 :	jmpneq LABEL_END_0 h.falcon.kind 0x1
	mov h.loop.step 0xE
	LABEL_END_0 :	jmpneq LABEL_FALSE_18 h.loop.step 0x0
	regadd malformed m.local_metadata_port 0x1
	jmp LABEL_END
	LABEL_FALSE_18 :	jmpeq LABEL_FALSE_19 h.falcon.token m.local_metadata_word64
	mov h.loop.step 0x0
	regadd unauthorized m.local_metadata_port 0x1
	jmp LABEL_END
	LABEL_FALSE_19 :	mov h.loop.sender_kind h.falcon.kind
	mov h.loop.sender_length h.udp.length
	mov h.loop.sender_addr h.ipv4.src
	mov h.loop.sender_port h.udp.src
	mov h.loop.sender_ticket h.falcon.ticket
	mov h.loop.sender_priority h.falcon.priority_or_epoch
	mov h.loop.left h.falcon.count
	mov h.loop.unvisited 0x10000
	mov h.loop.swaps 0x0
	mov h.loop.accepted 0x0
	mov h.loop.is_repeat 0x0
	mov h.ipv4.src h.ipv4.dst
	mov h.udp.src h.udp.dst
	validate h.task
	validate h.detail
	LABEL_END :	jmpneq LABEL_FALSE_20 h.loop.step 0x1
	regrd m.local_metadata_limit queue_limit 0x0
	mov h.loop.level h.loop.sender_priority
	jmpneq LABEL_FALSE_21 h.loop.sender_priority 0x0
	regrd m.local_metadata_held queued 0x0
	jmplt LABEL_TRUE_22 m.local_metadata_held m.local_metadata_limit
	jmp LABEL_END_21
	LABEL_TRUE_22 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	jmp LABEL_END_21
	LABEL_FALSE_21 :	jmpneq LABEL_FALSE_23 h.loop.sender_priority 0x1
	regrd m.local_metadata_held queued_1 0x0
	jmplt LABEL_TRUE_24 m.local_metadata_held m.local_metadata_limit
	jmp LABEL_END_21
	LABEL_TRUE_24 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued_1 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	jmp LABEL_END_21
	LABEL_FALSE_23 :	jmpneq LABEL_FALSE_25 h.loop.sender_priority 0x2
	regrd m.local_metadata_held queued_2 0x0
	jmplt LABEL_TRUE_26 m.local_metadata_held m.local_metadata_limit
	jmp LABEL_END_21
	LABEL_TRUE_26 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued_2 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	jmp LABEL_END_21
	LABEL_FALSE_25 :	regrd m.local_metadata_held queued_3 0x0
	jmplt LABEL_TRUE_27 m.local_metadata_held m.local_metadata_limit
	jmp LABEL_END_21
	LABEL_TRUE_27 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued_3 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_21 :	jmpneq LABEL_END_28 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer add_ptr h.loop.level
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr add_ptr h.loop.level m.local_metadata_word32
	mov m.MainControlT_tmp_8 h.loop.sender_priority
	shl m.MainControlT_tmp_8 0x11
	mov m.MainControlT_tmp_9 m.local_metadata_pointer
	and m.MainControlT_tmp_9 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_8
	or m.local_metadata_index m.MainControlT_tmp_9
	LABEL_END_28 :	jmpneq LABEL_END_29 m.local_metadata_found 0x1
	mov h.loop.mark h.loop.sender_kind
	mov h.loop.origin m.local_metadata_pointer
	mov h.head.home_addr h.loop.sender_addr
	mov h.head.home_port h.loop.sender_port
	mov h.head.skips 0x0
	regwr task_mark m.local_metadata_index h.loop.mark
	regwr task_origin m.local_metadata_index h.loop.origin
	regwr task_job m.local_metadata_index h.head.job
	regwr task_serial m.local_metadata_index h.head.serial
	regwr task_home_addr m.local_metadata_index h.head.home_addr
	regwr task_home_port m.local_metadata_index h.head.home_port
	regwr task_claim_port m.local_metadata_index h.head.claim_port
	regwr task_node0 m.local_metadata_index h.head.node0
	regwr task_node1 m.local_metadata_index h.head.node1
	regwr task_node2 m.local_metadata_index h.head.node2
	regwr task_skips m.local_metadata_index h.head.skips
	mov h.loop.needs 0x0
	jmpneq LABEL_END_30 h.loop.sender_kind 0x1
	regwr task_tags m.local_metadata_index h.head_detail.tags
	regwr task_call0 m.local_metadata_index h.head_detail.call0
	regwr task_call1 m.local_metadata_index h.head_detail.call1
	regwr task_call2 m.local_metadata_index h.head_detail.call2
	regwr task_call3 m.local_metadata_index h.head_detail.call3
	regwr task_call4 m.local_metadata_index h.head_detail.call4
	regwr task_call5 m.local_metadata_index h.head_detail.call5
	regwr task_call6 m.local_metadata_index h.head_detail.call6
	regwr task_call7 m.local_metadata_index h.head_detail.call7
	regwr task_call8 m.local_metadata_index h.head_detail.call8
	regwr task_call9 m.local_metadata_index h.head_detail.call9
	regwr task_call10 m.local_metadata_index h.head_detail.call10
	mov h.loop.needs h.head_detail.tags
	LABEL_END_30 :	invalidate h.head
	invalidate h.head_detail
	LABEL_END_29 :	jmpneq LABEL_FALSE_31 m.local_metadata_found 0x1
	add h.loop.left 0xFFFF
	mov h.loop.unvisited 0x10000
	mov m.local_metadata_found 0x0
	regrd m.local_metadata_held waiters 0x0
	jmpeq LABEL_END_32 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr waiters 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_32 :	jmpneq LABEL_END_33 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer waiter_retrieve_ptr 0x0
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr waiter_retrieve_ptr 0x0 m.local_metadata_word32
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regrd h.loop.executor_addr waiter_addr m.local_metadata_index
	regrd h.loop.executor_port waiter_port m.local_metadata_index
	regrd h.loop.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.loop.wanted waiter_wanted m.local_metadata_index
	regrd h.loop.node waiter_node m.local_metadata_index
	regrd h.loop.rack waiter_rack m.local_metadata_index
	regrd h.loop.lacks waiter_lacks m.local_metadata_index
	regrd m.local_metadata_word32 waiting_slots 0x0
	sub m.local_metadata_word32 h.loop.wanted
	regwr waiting_slots 0x0 m.local_metadata_word32
	mov h.loop.asking 0x0
	mov h.loop.open 0x4
	mov h.loop.passed 0x0
	mov h.loop.seen 0x0
	jmplt LABEL_TRUE_34 m.local_metadata_held 0x10000
	jmp LABEL_END_34
	LABEL_TRUE_34 :	mov h.loop.unvisited m.local_metadata_held
	LABEL_END_34 :	add h.loop.unvisited 0xFFFFFFFF
	LABEL_END_33 :	jmpneq LABEL_FALSE_35 m.local_metadata_found 0x0
	mov h.loop.step 0x1
	jmpneq LABEL_END_35 h.loop.left 0x0
	mov h.loop.step 0x6
	jmp LABEL_END_35
	jmp LABEL_END_35
	LABEL_FALSE_35 :	mov m.MainControlT_tmp h.loop.needs
	and m.MainControlT_tmp h.loop.lacks
	jmpeq LABEL_END_37 m.MainControlT_tmp 0x0
	mov h.loop.open 0x0
	LABEL_END_37 :	mov h.loop.step 0x2
	mov h.loop.resume 0x9
	jmpneq LABEL_END_35 h.loop.unvisited 0x0
	mov h.loop.resume 0x1
	jmpneq LABEL_END_35 h.loop.left 0x0
	mov h.loop.resume 0x6
	LABEL_END_35 :	regadd enqueued m.local_metadata_port 0x1
	jmp LABEL_END_20
	LABEL_FALSE_31 :	mov h.loop.step 0x6
	jmp LABEL_END_20
	LABEL_FALSE_20 :	jmpeq LABEL_TRUE_40 h.loop.step 0x2
	jmpeq LABEL_TRUE_40 h.loop.step 0x3
	jmpneq LABEL_FALSE_41 h.loop.step 0x5
	mov h.loop.asking 0x1
	mov h.loop.executor_addr h.loop.sender_addr
	mov h.loop.executor_port h.loop.sender_port
	mov h.loop.executor_ticket h.loop.sender_ticket
	mov h.loop.wanted h.loop.left
	mov m.MainControlT_tmp_16 h.falcon.node_or_add_ptr
	and m.MainControlT_tmp_16 0xFFFF
	mov m.MainControlT_tmp_17 m.MainControlT_tmp_16
	and m.MainControlT_tmp_17 0xFFFF
	mov m.MainControlT_tmp_18 m.MainControlT_tmp_17
	and m.MainControlT_tmp_18 0xFFFF
	mov h.loop.node m.MainControlT_tmp_18
	mov m.MainControlT_tmp_19 h.falcon.rack_or_retrieve_ptr
	and m.MainControlT_tmp_19 0xFFFF
	mov m.MainControlT_tmp_20 m.MainControlT_tmp_19
	and m.MainControlT_tmp_20 0xFFFF
	mov m.MainControlT_tmp_21 m.MainControlT_tmp_20
	and m.MainControlT_tmp_21 0xFFFF
	mov h.loop.rack m.MainControlT_tmp_21
	mov h.loop.lacks h.falcon.tags_or_oldest
	xor h.loop.lacks 0xFFFFFFFFFFFFFFFF
	regwr rack_of_node0 h.loop.node h.loop.rack
	regwr rack_of_node1 h.loop.node h.loop.rack
	regwr rack_of_node2 h.loop.node h.loop.rack
	mov h.loop.open 0x4
	mov h.loop.passed 0x0
	mov h.loop.seen 0x0
	mov h.loop.step 0x2
	jmp LABEL_END_20
	LABEL_FALSE_41 :	jmpneq LABEL_FALSE_42 h.loop.step 0x6
	mov h.loop.level h.loop.sender_priority
	regrd m.local_metadata_limit add_ptr h.loop.level
	regrd m.local_metadata_pointer retrieve_ptr h.loop.level
	mov h.loop.mark 0x0
	mov h.loop.origin m.local_metadata_pointer
	jmpeq LABEL_END_43 m.local_metadata_pointer m.local_metadata_limit
	mov m.MainControlT_tmp_22 h.loop.sender_priority
	shl m.MainControlT_tmp_22 0x11
	mov m.MainControlT_tmp_23 m.local_metadata_pointer
	and m.MainControlT_tmp_23 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_22
	or m.local_metadata_index m.MainControlT_tmp_23
	regrd h.loop.mark task_mark m.local_metadata_index
	regrd h.loop.origin task_origin m.local_metadata_index
	LABEL_END_43 :	mov h.falcon.node_or_add_ptr m.local_metadata_limit
	mov h.falcon.rack_or_retrieve_ptr m.local_metadata_pointer
	mov m.local_metadata_word64 h.loop.accepted
	mov m.local_metadata_word64 h.loop.accepted
	shl m.local_metadata_word64 0x20
	mov h.falcon.tags_or_oldest h.loop.origin
	mov m.MainControlT_tmp_25 h.loop.origin
	mov m.MainControlT_tmp_27 h.loop.accepted
	shl m.MainControlT_tmp_27 0x20
	mov h.falcon.tags_or_oldest m.MainControlT_tmp_25
	or h.falcon.tags_or_oldest m.MainControlT_tmp_27
	mov h.falcon.status 0x0
	regrd m.local_metadata_word16 rack_limit 0x0
	jmpeq LABEL_END_44 m.local_metadata_word16 0x0
	mov h.falcon.status 0x2
	LABEL_END_44 :	regrd h.falcon.priority_or_epoch epoch 0x0
	mov m.local_metadata_word32 h.loop.left
	jmpneq LABEL_FALSE_45 h.loop.is_repeat 0x0
	regadd rejected m.local_metadata_port m.local_metadata_word32
	jmp LABEL_END_45
	LABEL_FALSE_45 :	regadd repeated m.local_metadata_port m.local_metadata_word32
	LABEL_END_45 :	mov h.falcon.ticket h.loop.sender_ticket
	mov h.falcon.count h.loop.left
	mov m.local_metadata_word16 h.loop.left
	shl m.local_metadata_word16 0x5
	jmpneq LABEL_END_46 h.loop.sender_kind 0x1
	mov m.local_metadata_word16 h.loop.left
	shl m.local_metadata_word16 0x7
	LABEL_END_46 :	add m.local_metadata_word16 0x30
	invalidate h.task
	invalidate h.detail
	mov h.falcon.op 0x81
	mov h.falcon.kind h.loop.sender_kind
	mov h.ipv4.dst h.loop.sender_addr
	mov h.udp.dst h.loop.sender_port
	mov h.udp.length m.local_metadata_word16
	mov m.local_metadata_replying 0x1
	mov h.loop.step 0x0
	jmp LABEL_END_20
	LABEL_FALSE_42 :	jmpneq LABEL_FALSE_47 h.loop.step 0xE
	regrd m.local_metadata_word32 epoch 0x0
	mov m.local_metadata_word64 h.head.job
	and m.local_metadata_word64 0xFFFF
	regrd h.loop.accepted call_sequence m.local_metadata_word64
	mov h.loop.step 0x1
	jmpneq LABEL_END_20 h.falcon.status 0x1
	mov h.loop.is_repeat 0x1
	mov h.loop.step 0x6
	mov m.local_metadata_pointer h.falcon.rack_or_retrieve_ptr
	sub m.local_metadata_pointer h.loop.accepted
	mov m.MainControlT_tmp_28 h.falcon.rack_or_retrieve_ptr
	sub m.MainControlT_tmp_28 h.loop.accepted
	mov m.local_metadata_pointer m.MainControlT_tmp_28
	add m.local_metadata_pointer 0xFFFFFFFF
	jmpneq LABEL_END_20 h.falcon.node_or_add_ptr m.local_metadata_word32
	mov m.MainControlT_tmp_2 h.falcon.rack_or_retrieve_ptr
	sub m.MainControlT_tmp_2 h.loop.accepted
	mov m.MainControlT_tmp_3 m.MainControlT_tmp_2
	add m.MainControlT_tmp_3 0xFFFFFFFF
	jmplt LABEL_TRUE_50 m.MainControlT_tmp_3 0x7FFFFFFF
	jmp LABEL_END_20
	LABEL_TRUE_50 :	mov h.loop.accepted h.falcon.rack_or_retrieve_ptr
	regwr call_sequence m.local_metadata_word64 h.loop.accepted
	mov h.loop.is_repeat 0x0
	mov h.loop.step 0x1
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_47 :	jmpneq LABEL_FALSE_51 h.loop.step 0x7
	mov m.MainControlT_tmp_29 h.head.serial
	and m.MainControlT_tmp_29 0xFFFFFFFF
	mov m.MainControlT_tmp_30 m.MainControlT_tmp_29
	and m.MainControlT_tmp_30 0xFFFFFFFF
	mov m.MainControlT_tmp_31 m.MainControlT_tmp_30
	and m.MainControlT_tmp_31 0xFFFFFFFF
	regadd completed m.local_metadata_port m.MainControlT_tmp_31
	mov h.falcon.count 0x0
	invalidate h.task
	invalidate h.detail
	mov h.falcon.op 0x83
	mov h.falcon.kind h.loop.sender_kind
	mov h.ipv4.dst h.head.home_addr
	mov h.udp.dst h.head.home_port
	mov h.udp.length h.loop.sender_length
	mov m.local_metadata_replying 0x1
	mov h.loop.step 0x0
	jmp LABEL_END_20
	LABEL_FALSE_51 :	jmpneq LABEL_FALSE_52 h.loop.step 0x8
	regadd completed m.local_metadata_port 0x1
	jmpeq LABEL_END_53 h.task.home_port 0x0
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.home_addr
	mov h.udp.dst h.task.home_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	LABEL_END_53 :	mov h.loop.step 0x0
	jmpeq LABEL_END_20 h.loop.left 0x0
	mov h.loop.step 0x5
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_52 :	jmpneq LABEL_FALSE_55 h.loop.step 0x4
	mov m.local_metadata_limit 0x20000
	jmpneq LABEL_FALSE_56 h.loop.level 0x0
	regrd m.local_metadata_held queued 0x0
	jmplt LABEL_TRUE_57 m.local_metadata_held 0x20000
	jmp LABEL_END_56
	LABEL_TRUE_57 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	jmp LABEL_END_56
	LABEL_FALSE_56 :	jmpneq LABEL_FALSE_58 h.loop.level 0x1
	regrd m.local_metadata_held queued_1 0x0
	jmplt LABEL_TRUE_59 m.local_metadata_held 0x20000
	jmp LABEL_END_56
	LABEL_TRUE_59 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued_1 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	jmp LABEL_END_56
	LABEL_FALSE_58 :	jmpneq LABEL_FALSE_60 h.loop.level 0x2
	regrd m.local_metadata_held queued_2 0x0
	jmplt LABEL_TRUE_61 m.local_metadata_held 0x20000
	jmp LABEL_END_56
	LABEL_TRUE_61 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued_2 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	jmp LABEL_END_56
	LABEL_FALSE_60 :	regrd m.local_metadata_held queued_3 0x0
	jmplt LABEL_TRUE_62 m.local_metadata_held 0x20000
	jmp LABEL_END_56
	LABEL_TRUE_62 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr queued_3 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_56 :	jmpneq LABEL_END_63 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer add_ptr h.loop.level
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr add_ptr h.loop.level m.local_metadata_word32
	mov m.MainControlT_tmp_32 h.loop.level
	shl m.MainControlT_tmp_32 0x11
	mov m.MainControlT_tmp_33 m.local_metadata_pointer
	and m.MainControlT_tmp_33 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_32
	or m.local_metadata_index m.MainControlT_tmp_33
	LABEL_END_63 :	jmpneq LABEL_END_64 m.local_metadata_found 0x1
	regwr task_mark m.local_metadata_index h.loop.mark
	regwr task_origin m.local_metadata_index h.loop.origin
	regwr task_job m.local_metadata_index h.task.job
	regwr task_serial m.local_metadata_index h.task.serial
	regwr task_home_addr m.local_metadata_index h.task.home_addr
	regwr task_home_port m.local_metadata_index h.task.home_port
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
	LABEL_END_64 :	jmpneq LABEL_END_65 m.local_metadata_found 0x0
	regadd returned m.local_metadata_port 0x1
	mov h.falcon.status 0x2
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.home_addr
	mov h.udp.dst h.task.home_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	LABEL_END_65 :	mov h.loop.open h.loop.level
	mov h.loop.step 0x2
	jmp LABEL_END_20
	LABEL_FALSE_55 :	jmpneq LABEL_FALSE_66 h.loop.step 0x9
	mov m.local_metadata_found 0x0
	regrd m.local_metadata_held waiters 0x0
	jmpeq LABEL_END_67 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr waiters 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_67 :	jmpneq LABEL_END_68 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer waiter_retrieve_ptr 0x0
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr waiter_retrieve_ptr 0x0 m.local_metadata_word32
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regrd h.loop.executor_addr waiter_addr m.local_metadata_index
	regrd h.loop.executor_port waiter_port m.local_metadata_index
	regrd h.loop.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.loop.wanted waiter_wanted m.local_metadata_index
	regrd h.loop.node waiter_node m.local_metadata_index
	regrd h.loop.rack waiter_rack m.local_metadata_index
	regrd h.loop.lacks waiter_lacks m.local_metadata_index
	regrd m.local_metadata_word32 waiting_slots 0x0
	sub m.local_metadata_word32 h.loop.wanted
	regwr waiting_slots 0x0 m.local_metadata_word32
	mov h.loop.asking 0x0
	mov h.loop.open 0x4
	mov h.loop.passed 0x0
	mov h.loop.seen 0x0
	jmplt LABEL_TRUE_69 m.local_metadata_held h.loop.unvisited
	jmp LABEL_END_69
	LABEL_TRUE_69 :	mov h.loop.unvisited m.local_metadata_held
	LABEL_END_69 :	add h.loop.unvisited 0xFFFFFFFF
	LABEL_END_68 :	jmpneq LABEL_FALSE_70 m.local_metadata_found 0x0
	mov h.loop.step 0x1
	jmpneq LABEL_END_20 h.loop.left 0x0
	mov h.loop.step 0x6
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_70 :	mov m.MainControlT_tmp_4 h.loop.needs
	and m.MainControlT_tmp_4 h.loop.lacks
	jmpeq LABEL_END_72 m.MainControlT_tmp_4 0x0
	mov h.loop.open 0x0
	LABEL_END_72 :	mov h.loop.step 0x2
	mov h.loop.resume 0x9
	jmpneq LABEL_END_20 h.loop.unvisited 0x0
	mov h.loop.resume 0x1
	jmpneq LABEL_END_20 h.loop.left 0x0
	mov h.loop.resume 0x6
	jmp LABEL_END_20
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_66 :	jmpneq LABEL_FALSE_75 h.loop.step 0xC
	mov h.loop.level h.loop.open
	add h.loop.level 0xFFFFFFFF
	regrd m.local_metadata_limit add_ptr h.loop.level
	regrd m.local_metadata_pointer retrieve_ptr h.loop.level
	mov h.loop.mark 0x0
	mov h.loop.origin m.local_metadata_pointer
	jmpeq LABEL_END_76 m.local_metadata_pointer m.local_metadata_limit
	mov m.MainControlT_tmp_35 h.loop.open
	add m.MainControlT_tmp_35 0xFFFFFFFF
	mov m.MainControlT_tmp_36 m.MainControlT_tmp_35
	shl m.MainControlT_tmp_36 0x11
	mov m.MainControlT_tmp_37 m.local_metadata_pointer
	and m.MainControlT_tmp_37 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_36
	or m.local_metadata_index m.MainControlT_tmp_37
	regrd h.loop.mark task_mark m.local_metadata_index
	regrd h.loop.origin task_origin m.local_metadata_index
	LABEL_END_76 :	jmplt LABEL_FALSE_77 h.loop.mark 0x2
	mov h.loop.step 0xD
	jmp LABEL_END_20
	LABEL_FALSE_77 :	mov m.MainControlT_tmp_5 h.loop.open
	add m.MainControlT_tmp_5 0xFFFFFFFF
	jmpneq LABEL_FALSE_78 m.MainControlT_tmp_5 0x0
	mov h.loop.step 0x0
	jmp LABEL_END_20
	LABEL_FALSE_78 :	add h.loop.open 0xFFFFFFFF
	jmp LABEL_END_20
	LABEL_FALSE_75 :	jmpneq LABEL_FALSE_79 h.loop.step 0xD
	jmplt LABEL_END_80 h.loop.open 0x4
	mov h.loop.level 0x3
	regrd m.local_metadata_held queued_3 0x0
	jmpeq LABEL_END_80 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued_3 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_80 :	jmpneq LABEL_END_82 m.local_metadata_found 0x0
	jmplt LABEL_END_82 h.loop.open 0x3
	mov h.loop.level 0x2
	regrd m.local_metadata_held queued_2 0x0
	jmpeq LABEL_END_82 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued_2 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_82 :	jmpneq LABEL_END_84 m.local_metadata_found 0x0
	jmplt LABEL_END_84 h.loop.open 0x2
	mov h.loop.level 0x1
	regrd m.local_metadata_held queued_1 0x0
	jmpeq LABEL_END_84 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued_1 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_84 :	jmpneq LABEL_END_86 m.local_metadata_found 0x0
	jmplt LABEL_END_86 h.loop.open 0x1
	mov h.loop.level 0x0
	regrd m.local_metadata_held queued 0x0
	jmpeq LABEL_END_86 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_86 :	jmpneq LABEL_END_88 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer retrieve_ptr h.loop.level
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr retrieve_ptr h.loop.level m.local_metadata_word32
	mov h.loop.cursor m.local_metadata_pointer
	add h.loop.cursor 0x1
	mov m.MainControlT_tmp_38 h.loop.level
	shl m.MainControlT_tmp_38 0x11
	mov m.MainControlT_tmp_39 m.local_metadata_pointer
	and m.MainControlT_tmp_39 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_38
	or m.local_metadata_index m.MainControlT_tmp_39
	regrd h.loop.mark task_mark m.local_metadata_index
	regrd h.loop.origin task_origin m.local_metadata_index
	regrd h.task.job task_job m.local_metadata_index
	regrd h.task.serial task_serial m.local_metadata_index
	regrd h.task.home_addr task_home_addr m.local_metadata_index
	regrd h.task.home_port task_home_port m.local_metadata_index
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
	LABEL_END_88 :	mov h.loop.step 0x0
	jmpneq LABEL_END_20 m.local_metadata_found 0x1
	mov m.local_metadata_word8 0x2
	jmplt LABEL_END_90 h.loop.mark 0x2
	mov m.local_metadata_word8 0x4
	mov h.loop.step 0xC
	LABEL_END_90 :	regadd returned m.local_metadata_port 0x1
	mov h.falcon.status m.local_metadata_word8
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.home_addr
	mov h.udp.dst h.task.home_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_79 :	jmpeq LABEL_END_20 h.loop.step 0x0
	mov m.local_metadata_found 0x0
	regrd m.local_metadata_held waiters 0x0
	jmpeq LABEL_END_92 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr waiters 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_92 :	jmpneq LABEL_END_93 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer waiter_retrieve_ptr 0x0
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr waiter_retrieve_ptr 0x0 m.local_metadata_word32
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regrd h.loop.executor_addr waiter_addr m.local_metadata_index
	regrd h.loop.executor_port waiter_port m.local_metadata_index
	regrd h.loop.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.loop.wanted waiter_wanted m.local_metadata_index
	regrd h.loop.node waiter_node m.local_metadata_index
	regrd h.loop.rack waiter_rack m.local_metadata_index
	regrd h.loop.lacks waiter_lacks m.local_metadata_index
	regrd m.local_metadata_word32 waiting_slots 0x0
	sub m.local_metadata_word32 h.loop.wanted
	regwr waiting_slots 0x0 m.local_metadata_word32
	mov h.loop.asking 0x0
	mov h.loop.open 0x4
	mov h.loop.passed 0x0
	mov h.loop.seen 0x0
	jmplt LABEL_TRUE_94 m.local_metadata_held h.loop.unvisited
	jmp LABEL_END_94
	LABEL_TRUE_94 :	mov h.loop.unvisited m.local_metadata_held
	LABEL_END_94 :	add h.loop.unvisited 0xFFFFFFFF
	LABEL_END_93 :	mov h.loop.resume h.loop.step
	jmpeq LABEL_TRUE_95 m.local_metadata_found 0x0
	jmpeq LABEL_TRUE_95 h.loop.unvisited 0x0
	jmp LABEL_END_95
	LABEL_TRUE_95 :	mov h.loop.resume 0x0
	jmpneq LABEL_END_95 h.loop.step 0xA
	mov h.loop.open 0x4
	mov h.loop.resume 0xC
	LABEL_END_95 :	jmpneq LABEL_FALSE_97 m.local_metadata_found 0x0
	mov h.loop.step h.loop.resume
	jmp LABEL_END_20
	LABEL_FALSE_97 :	jmpneq LABEL_FALSE_98 h.loop.step 0xA
	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x85
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.loop.executor_addr
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0x30
	mov m.local_metadata_replying 0x1
	mov h.loop.step h.loop.resume
	jmp LABEL_END_20
	LABEL_FALSE_98 :	jmpneq LABEL_FALSE_99 h.loop.executor_addr h.loop.sender_addr
	jmpneq LABEL_FALSE_99 h.loop.executor_port h.loop.sender_port
	mov h.loop.step h.loop.resume
	jmp LABEL_END_20
	LABEL_FALSE_99 :	mov h.loop.step 0x2
	jmp LABEL_END_20
	LABEL_TRUE_40 :	jmpneq LABEL_FALSE_100 h.loop.step 0x3
	regrd m.local_metadata_limit add_ptr h.loop.level
	regrd m.local_metadata_pointer retrieve_ptr h.loop.level
	mov m.MainControlT_tmp_0 h.loop.cursor
	sub m.MainControlT_tmp_0 m.local_metadata_pointer
	jmpgt LABEL_END_101 m.MainControlT_tmp_0 0x20000
	mov m.local_metadata_pointer h.loop.cursor
	LABEL_END_101 :	jmpeq LABEL_END_100 m.local_metadata_pointer m.local_metadata_limit
	mov h.loop.cursor m.local_metadata_pointer
	add h.loop.cursor 0x1
	mov m.MainControlT_tmp_11 h.loop.level
	shl m.MainControlT_tmp_11 0x11
	mov m.MainControlT_tmp_12 m.local_metadata_pointer
	and m.MainControlT_tmp_12 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_11
	or m.local_metadata_index m.MainControlT_tmp_12
	regrd m.local_metadata_word8 task_mark m.local_metadata_index
	regwr task_mark m.local_metadata_index h.loop.mark
	mov h.loop.mark m.local_metadata_word8
	regrd m.local_metadata_word32 task_origin m.local_metadata_index
	regwr task_origin m.local_metadata_index h.loop.origin
	mov h.loop.origin m.local_metadata_word32
	regrd m.local_metadata_word64 task_job m.local_metadata_index
	regwr task_job m.local_metadata_index h.task.job
	mov h.task.job m.local_metadata_word64
	regrd m.local_metadata_word64 task_serial m.local_metadata_index
	regwr task_serial m.local_metadata_index h.task.serial
	mov h.task.serial m.local_metadata_word64
	regrd m.local_metadata_word32 task_home_addr m.local_metadata_index
	regwr task_home_addr m.local_metadata_index h.task.home_addr
	mov h.task.home_addr m.local_metadata_word32
	regrd m.local_metadata_word16 task_home_port m.local_metadata_index
	regwr task_home_port m.local_metadata_index h.task.home_port
	mov h.task.home_port m.local_metadata_word16
	regrd m.local_metadata_word16 task_claim_port m.local_metadata_index
	regwr task_claim_port m.local_metadata_index h.task.claim_port
	mov h.task.claim_port m.local_metadata_word16
	regrd m.local_metadata_word16 task_node0 m.local_metadata_index
	regwr task_node0 m.local_metadata_index h.task.node0
	mov h.task.node0 m.local_metadata_word16
	regrd m.local_metadata_word16 task_node1 m.local_metadata_index
	regwr task_node1 m.local_metadata_index h.task.node1
	mov h.task.node1 m.local_metadata_word16
	regrd m.local_metadata_word16 task_node2 m.local_metadata_index
	regwr task_node2 m.local_metadata_index h.task.node2
	mov h.task.node2 m.local_metadata_word16
	regrd m.local_metadata_word16 task_skips m.local_metadata_index
	regwr task_skips m.local_metadata_index h.task.skips
	mov h.task.skips m.local_metadata_word16
	regrd m.local_metadata_word64 task_tags m.local_metadata_index
	regwr task_tags m.local_metadata_index h.detail.tags
	mov h.detail.tags m.local_metadata_word64
	regrd m.local_metadata_word64 task_call0 m.local_metadata_index
	regwr task_call0 m.local_metadata_index h.detail.call0
	mov h.detail.call0 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call1 m.local_metadata_index
	regwr task_call1 m.local_metadata_index h.detail.call1
	mov h.detail.call1 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call2 m.local_metadata_index
	regwr task_call2 m.local_metadata_index h.detail.call2
	mov h.detail.call2 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call3 m.local_metadata_index
	regwr task_call3 m.local_metadata_index h.detail.call3
	mov h.detail.call3 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call4 m.local_metadata_index
	regwr task_call4 m.local_metadata_index h.detail.call4
	mov h.detail.call4 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call5 m.local_metadata_index
	regwr task_call5 m.local_metadata_index h.detail.call5
	mov h.detail.call5 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call6 m.local_metadata_index
	regwr task_call6 m.local_metadata_index h.detail.call6
	mov h.detail.call6 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call7 m.local_metadata_index
	regwr task_call7 m.local_metadata_index h.detail.call7
	mov h.detail.call7 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call8 m.local_metadata_index
	regwr task_call8 m.local_metadata_index h.detail.call8
	mov h.detail.call8 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call9 m.local_metadata_index
	regwr task_call9 m.local_metadata_index h.detail.call9
	mov h.detail.call9 m.local_metadata_word64
	regrd m.local_metadata_word64 task_call10 m.local_metadata_index
	regwr task_call10 m.local_metadata_index h.detail.call10
	mov h.detail.call10 m.local_metadata_word64
	mov m.local_metadata_found 0x1
	jmp LABEL_END_100
	jmp LABEL_END_100
	LABEL_FALSE_100 :	jmplt LABEL_TRUE_103 h.loop.swaps 0x20000
	jmpneq LABEL_TRUE_103 h.loop.open 0x4
	jmp LABEL_END_100
	LABEL_TRUE_103 :	jmplt LABEL_END_104 h.loop.open 0x4
	mov h.loop.level 0x3
	regrd m.local_metadata_held queued_3 0x0
	jmpeq LABEL_END_104 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued_3 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_104 :	jmpneq LABEL_END_106 m.local_metadata_found 0x0
	jmplt LABEL_END_106 h.loop.open 0x3
	mov h.loop.level 0x2
	regrd m.local_metadata_held queued_2 0x0
	jmpeq LABEL_END_106 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued_2 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_106 :	jmpneq LABEL_END_108 m.local_metadata_found 0x0
	jmplt LABEL_END_108 h.loop.open 0x2
	mov h.loop.level 0x1
	regrd m.local_metadata_held queued_1 0x0
	jmpeq LABEL_END_108 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued_1 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_108 :	jmpneq LABEL_END_110 m.local_metadata_found 0x0
	jmplt LABEL_END_110 h.loop.open 0x1
	mov h.loop.level 0x0
	regrd m.local_metadata_held queued 0x0
	jmpeq LABEL_END_110 m.local_metadata_held 0x0
	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0xFFFFFFFF
	regwr queued 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_110 :	jmpneq LABEL_END_100 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer retrieve_ptr h.loop.level
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr retrieve_ptr h.loop.level m.local_metadata_word32
	mov h.loop.cursor m.local_metadata_pointer
	add h.loop.cursor 0x1
	mov m.MainControlT_tmp_13 h.loop.level
	shl m.MainControlT_tmp_13 0x11
	mov m.MainControlT_tmp_14 m.local_metadata_pointer
	and m.MainControlT_tmp_14 0x1FFFF
	mov m.local_metadata_index m.MainControlT_tmp_13
	or m.local_metadata_index m.MainControlT_tmp_14
	regrd h.loop.mark task_mark m.local_metadata_index
	regrd h.loop.origin task_origin m.local_metadata_index
	regrd h.task.job task_job m.local_metadata_index
	regrd h.task.serial task_serial m.local_metadata_index
	regrd h.task.home_addr task_home_addr m.local_metadata_index
	regrd h.task.home_port task_home_port m.local_metadata_index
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
	LABEL_END_100 :	jmpneq LABEL_FALSE_113 m.local_metadata_found 0x1
	mov m.MainControlT_tmp_1 h.detail.tags
	and m.MainControlT_tmp_1 h.loop.lacks
	jmpeq LABEL_END_114 h.loop.mark 0x0
	jmpeq LABEL_END_114 m.MainControlT_tmp_1 0x0
	jmpeq LABEL_END_115 h.loop.mark 0x21
	add h.loop.mark 0x1
	LABEL_END_115 :	mov m.local_metadata_found 0x0
	LABEL_END_114 :	jmpneq LABEL_END_116 m.local_metadata_found 0x1
	jmpeq LABEL_END_116 h.task.node0 0x0
	mov m.local_metadata_reach 0x2
	jmpeq LABEL_TRUE_117 h.task.node0 h.loop.node
	jmpeq LABEL_TRUE_117 h.task.node1 h.loop.node
	jmpeq LABEL_TRUE_117 h.task.node2 h.loop.node
	jmpeq LABEL_END_117 h.loop.rack 0x0
	regrd m.local_metadata_word16 rack_of_node0 h.task.node0
	jmpneq LABEL_END_119 m.local_metadata_word16 h.loop.rack
	mov m.local_metadata_reach 0x1
	LABEL_END_119 :	regrd m.local_metadata_word16 rack_of_node1 h.task.node1
	jmpneq LABEL_END_120 m.local_metadata_word16 h.loop.rack
	mov m.local_metadata_reach 0x1
	LABEL_END_120 :	regrd m.local_metadata_word16 rack_of_node2 h.task.node2
	jmpneq LABEL_END_117 m.local_metadata_word16 h.loop.rack
	mov m.local_metadata_reach 0x1
	jmp LABEL_END_117
	jmp LABEL_END_117
	LABEL_TRUE_117 :	mov m.local_metadata_reach 0x0
	LABEL_END_117 :	mov m.local_metadata_word16 0x0
	jmpneq LABEL_FALSE_122 m.local_metadata_reach 0x1
	regrd m.local_metadata_word16 node_limit 0x0
	jmp LABEL_END_122
	LABEL_FALSE_122 :	jmpneq LABEL_END_122 m.local_metadata_reach 0x2
	regrd m.local_metadata_word16 rack_limit 0x0
	LABEL_END_122 :	jmplt LABEL_TRUE_124 h.task.skips m.local_metadata_word16
	jmpneq LABEL_FALSE_125 m.local_metadata_reach 0x0
	regadd placed_node m.local_metadata_port 0x1
	jmp LABEL_END_116
	LABEL_FALSE_125 :	jmpneq LABEL_FALSE_126 m.local_metadata_reach 0x1
	regadd placed_rack m.local_metadata_port 0x1
	jmp LABEL_END_116
	LABEL_FALSE_126 :	regadd placed_remote m.local_metadata_port 0x1
	jmp LABEL_END_116
	LABEL_TRUE_124 :	mov m.local_metadata_found 0x0
	jmplt LABEL_END_116 h.loop.passed h.loop.seen
	add h.task.skips 0x1
	regadd skipped m.local_metadata_port 0x1
	LABEL_END_116 :	jmpneq LABEL_FALSE_128 m.local_metadata_found 0x1
	regadd dispatched m.local_metadata_port 0x1
	add h.loop.wanted 0xFFFF
	jmpneq LABEL_FALSE_129 h.loop.mark 0x0
	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x82
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.loop.executor_addr
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	jmp LABEL_END_129
	LABEL_FALSE_129 :	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x82
	mov h.falcon.kind 0x1
	mov h.ipv4.dst h.loop.executor_addr
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0xB0
	mov m.local_metadata_replying 0x1
	LABEL_END_129 :	jmpneq LABEL_END_130 h.loop.resume 0x9
	mov h.loop.resume 0x1
	jmpneq LABEL_END_130 h.loop.left 0x0
	mov h.loop.resume 0x6
	LABEL_END_130 :	mov h.loop.open 0x4
	mov h.loop.seen h.loop.passed
	mov h.loop.passed 0x0
	mov h.loop.step 0x2
	jmpneq LABEL_END_20 h.loop.wanted 0x0
	mov h.loop.step h.loop.resume
	jmp LABEL_END_20
	jmp LABEL_END_20
	LABEL_FALSE_128 :	jmpneq LABEL_FALSE_133 h.loop.step 0x2
	jmpneq LABEL_FALSE_133 h.loop.mark 0x21
	add h.loop.swaps 0x1
	regadd returned m.local_metadata_port 0x1
	mov h.falcon.status 0x4
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.task.home_addr
	mov h.udp.dst h.task.home_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	jmp LABEL_END_20
	LABEL_FALSE_133 :	add h.loop.swaps 0x1
	add h.loop.passed 0x1
	mov h.loop.step 0x3
	jmp LABEL_END_20
	LABEL_FALSE_113 :	jmpneq LABEL_FALSE_134 h.loop.step 0x3
	mov h.loop.step 0x4
	jmp LABEL_END_20
	LABEL_FALSE_134 :	mov m.local_metadata_limit 0x10000
	regrd m.local_metadata_held waiters 0x0
	jmplt LABEL_TRUE_135 m.local_metadata_held 0x10000
	jmp LABEL_END_135
	LABEL_TRUE_135 :	mov m.local_metadata_word32 m.local_metadata_held
	add m.local_metadata_word32 0x1
	regwr waiters 0x0 m.local_metadata_word32
	mov m.local_metadata_found 0x1
	LABEL_END_135 :	jmpneq LABEL_END_136 m.local_metadata_found 0x1
	regrd m.local_metadata_pointer waiter_add_ptr 0x0
	mov m.local_metadata_word32 m.local_metadata_pointer
	add m.local_metadata_word32 0x1
	regwr waiter_add_ptr 0x0 m.local_metadata_word32
	mov m.local_metadata_index m.local_metadata_pointer
	and m.local_metadata_index 0xFFFF
	regwr waiter_addr m.local_metadata_index h.loop.executor_addr
	regwr waiter_port m.local_metadata_index h.loop.executor_port
	regwr waiter_ticket m.local_metadata_index h.loop.executor_ticket
	regwr waiter_wanted m.local_metadata_index h.loop.wanted
	regwr waiter_node m.local_metadata_index h.loop.node
	regwr waiter_rack m.local_metadata_index h.loop.rack
	regwr waiter_lacks m.local_metadata_index h.loop.lacks
	regrd m.local_metadata_word32 waiting_slots 0x0
	add m.local_metadata_word32 h.loop.wanted
	regwr waiting_slots 0x0 m.local_metadata_word32
	LABEL_END_136 :	jmpneq LABEL_FALSE_137 m.local_metadata_found 0x0
	regadd unparked m.local_metadata_port 0x1
	jmp LABEL_END_137
	LABEL_FALSE_137 :	jmpneq LABEL_END_137 h.loop.asking 0x1
	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x84
	mov h.falcon.kind 0x0
	mov h.ipv4.dst h.loop.executor_addr
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0x30
	mov m.local_metadata_replying 0x1
	LABEL_END_137 :	mov h.loop.step h.loop.resume
	LABEL_END_20 :	mov m.pna_main_output_metadata_output_port 0x0
	mov h.ipv4.length h.udp.length
	add h.ipv4.length 0x14
	jmpeq LABEL_FALSE_139 h.loop.step 0x0
	jmpneq LABEL_END_140 m.local_metadata_replying 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_140 :	recirculate
	jmp LABEL_END_139
	LABEL_FALSE_139 :	jmpneq LABEL_FALSE_141 m.local_metadata_replying 0x1
	invalidate h.loop
	jmp LABEL_END_139
	LABEL_FALSE_141 :	drop
	LABEL_END_139 :	emit h.ethernet
	emit h.ipv4
	emit h.udp
	emit h.falcon
	emit h.task
	emit h.detail
	emit h.loop
	emit h.head
	emit h.head_detail
	tx m.pna_main_output_metadata_output_port
}


