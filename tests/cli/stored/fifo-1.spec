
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
	bit<32> epoch
	bit<32> add_ptr
	bit<32> retrieve_ptr
	bit<64> place
}

struct task_t {
	bit<64> job
	bit<64> serial
	bit<32> home_addr
	bit<16> home_port
	bit<16> claim_port
	bit<64> place
}

struct loop_t {
	bit<8> step
	bit<8> resume
	bit<16> left
	bit<32> unvisited
	bit<32> sender_addr
	bit<16> sender_port
	bit<32> sender_ticket
	bit<32> executor_addr
	bit<16> executor_port
	bit<32> executor_ticket
	bit<16> wanted
}

header ethernet instanceof ethernet_t
header ipv4 instanceof ipv4_t
header udp instanceof udp_t
header falcon instanceof falcon_t
header task instanceof task_t
header loop instanceof loop_t
header head instanceof task_t

struct metadata_t {
	bit<32> pna_main_parser_input_metadata_pass
	bit<32> pna_main_input_metadata_input_port
	bit<8> local_metadata_replying
	bit<32> local_metadata_held
	bit<32> local_metadata_index
	bit<64> local_metadata_total
	bit<32> pna_main_output_metadata_output_port
	bit<16> MainControlT_tmp
	bit<16> MainControlT_tmp_3
	bit<16> MainControlT_tmp_4
	bit<16> MainControlT_tmp_5
	bit<64> MainControlT_tmp_7
	bit<64> MainControlT_tmp_8
	bit<32> MainControlT_tmp_9
	bit<32> MainControlT_tmp_10
	bit<32> MainControlT_tmp_11
	bit<32> MainControlT_tmp_12
	bit<64> MainControlT_tmp_13
	bit<64> MainControlT_tmp_14
	bit<32> MainControlT_tmp_15
	bit<32> MainControlT_tmp_16
	bit<64> MainControlT_tmp_17
	bit<32> MainControlT_tmp_18
	bit<32> MainControlT_tmp_19
	bit<64> MainControlT_tmp_20
	bit<64> MainControlT_tmp_21
	bit<64> MainControlT_tmp_22
	bit<64> MainControlT_tmp_23
	bit<32> MainControlT_tmp_24
	bit<32> MainControlT_tmp_25
	bit<64> MainControlT_tmp_26
	bit<64> MainControlT_Admit_expected
	bit<16> MainControlT_Admit_ChooseStep_length
	bit<8> MainControlT_Submit_added
	bit<32> MainControlT_Submit_QueueAdd_limit
	bit<8> MainControlT_Serve_Park_parked
	bit<8> mirrorSlot
	bit<16> mirrorSession
}
metadata instanceof metadata_t

regarray token size 0x1 initval 0
regarray malformed size 0x1 initval 0
regarray unauthorized size 0x1 initval 0
regarray queue_limit size 0x1 initval 0x20000
regarray queued size 0x1 initval 0
regarray add_ptr size 0x1 initval 0
regarray retrieve_ptr size 0x1 initval 0
regarray task_job size 0x20000 initval 0
regarray task_serial size 0x20000 initval 0
regarray task_home_addr size 0x20000 initval 0
regarray task_home_port size 0x20000 initval 0
regarray task_claim_port size 0x20000 initval 0
regarray task_place size 0x20000 initval 0
regarray waiters size 0x1 initval 0
regarray waiter_add_ptr size 0x1 initval 0
regarray waiter_retrieve_ptr size 0x1 initval 0
regarray waiter_addr size 0x10000 initval 0
regarray waiter_port size 0x10000 initval 0
regarray waiter_ticket size 0x10000 initval 0
regarray waiter_wanted size 0x10000 initval 0
regarray waiting_slots size 0x1 initval 0
regarray epoch size 0x1 initval 0
regarray enqueued size 0x1 initval 0
regarray rejected size 0x1 initval 0
regarray dispatched size 0x1 initval 0
regarray completed size 0x1 initval 0
regarray unparked size 0x1 initval 0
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
	extract h.loop
	jmpeq FALCONPARSER_REST_OF_LIST h.loop.step 0x1
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_REST_OF_LIST :	jmpeq FALCONPARSER_ACCEPT h.loop.left 0x0
	jmp FALCONPARSER_LIST_HEAD
	FALCONPARSER_ARRIVED :	jmpeq FALCONPARSER_COMPLETION h.falcon.op 0x3
	jmpeq FALCONPARSER_SUBMISSION h.falcon.op 0x1
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_SUBMISSION :	jmpeq FALCONPARSER_ACCEPT h.falcon.count 0x0
	FALCONPARSER_LIST_HEAD :	extract h.head
	jmp FALCONPARSER_ACCEPT
	FALCONPARSER_COMPLETION :	extract h.task
	FALCONPARSER_ACCEPT :	mov m.local_metadata_replying 0x0
	jmpnv LABEL_FALSE h.loop
	jmp LABEL_END
	LABEL_FALSE :	regrd m.MainControlT_Admit_expected token 0x0
	validate h.loop
	mov h.loop.step 0x0
	jmpneq LABEL_END_0 h.ethernet.ethertype 0x800
	jmpneq LABEL_END_0 h.ipv4.version_ihl 0x45
	jmpneq LABEL_END_0 h.ipv4.protocol 0x11
	jmpneq LABEL_END_0 h.falcon.kind 0x0
	jmpneq LABEL_END_0 h.falcon.magic_and_version 0x466101
	mov m.MainControlT_Admit_ChooseStep_length 0x30
	jmpneq LABEL_FALSE_1 h.falcon.op 0x3
	mov m.MainControlT_Admit_ChooseStep_length 0x50
	mov h.loop.step 0x4
	jmp LABEL_END_1
	LABEL_FALSE_1 :	jmpneq LABEL_FALSE_2 h.falcon.op 0x2
	jmpeq LABEL_END_1 h.falcon.count 0x0
	mov h.loop.step 0x2
	jmp LABEL_END_1
	jmp LABEL_END_1
	LABEL_FALSE_2 :	jmpneq LABEL_FALSE_4 h.falcon.op 0x1
	jmpgt LABEL_END_1 h.falcon.count 0x20
	mov m.MainControlT_tmp h.falcon.count
	shl m.MainControlT_tmp 0x5
	mov m.MainControlT_Admit_ChooseStep_length 0x30
	add m.MainControlT_Admit_ChooseStep_length m.MainControlT_tmp
	mov h.loop.step 0x1
	jmp LABEL_END_1
	jmp LABEL_END_1
	LABEL_FALSE_4 :	jmpneq LABEL_FALSE_6 h.falcon.op 0x5
	mov h.loop.step 0x5
	jmp LABEL_END_1
	LABEL_FALSE_6 :	jmpneq LABEL_END_1 h.falcon.op 0x4
	mov h.loop.step 0x6
	LABEL_END_1 :	jmpeq LABEL_END_0 h.udp.length m.MainControlT_Admit_ChooseStep_length
	mov h.loop.step 0x0
	LABEL_END_0 :	jmpneq LABEL_FALSE_9 h.loop.step 0x0
	regrd m.local_metadata_total malformed 0x0
	mov m.MainControlT_tmp_7 m.local_metadata_total
	add m.MainControlT_tmp_7 0x1
	regwr malformed 0x0 m.MainControlT_tmp_7
	jmp LABEL_END
	LABEL_FALSE_9 :	jmpeq LABEL_FALSE_10 h.falcon.token m.MainControlT_Admit_expected
	mov h.loop.step 0x0
	regrd m.local_metadata_total unauthorized 0x0
	mov m.MainControlT_tmp_8 m.local_metadata_total
	add m.MainControlT_tmp_8 0x1
	regwr unauthorized 0x0 m.MainControlT_tmp_8
	jmp LABEL_END
	LABEL_FALSE_10 :	mov h.loop.resume 0x0
	mov h.loop.left h.falcon.count
	mov h.loop.unvisited 0x10000
	mov h.loop.sender_addr h.ipv4.src
	mov h.loop.sender_port h.udp.src
	mov h.loop.sender_ticket h.falcon.ticket
	mov h.loop.executor_addr h.ipv4.src
	mov h.loop.executor_port h.udp.src
	mov h.loop.executor_ticket h.falcon.ticket
	mov h.loop.wanted h.falcon.count
	mov h.ipv4.src h.ipv4.dst
	mov h.udp.src h.udp.dst
	validate h.task
	LABEL_END :	jmpneq LABEL_FALSE_11 h.loop.step 0x1
	jmpeq LABEL_FALSE_11 h.loop.left 0x0
	mov m.MainControlT_Submit_added 0
	regrd m.MainControlT_Submit_QueueAdd_limit queue_limit 0x0
	regrd m.local_metadata_held queued 0x0
	jmplt LABEL_TRUE_12 m.local_metadata_held m.MainControlT_Submit_QueueAdd_limit
	jmp LABEL_END_12
	LABEL_TRUE_12 :	mov m.MainControlT_tmp_9 m.local_metadata_held
	add m.MainControlT_tmp_9 0x1
	regwr queued 0x0 m.MainControlT_tmp_9
	regrd m.local_metadata_index add_ptr 0x0
	mov m.MainControlT_tmp_10 m.local_metadata_index
	add m.MainControlT_tmp_10 0x1
	regwr add_ptr 0x0 m.MainControlT_tmp_10
	and m.local_metadata_index 0x1FFFF
	regwr task_job m.local_metadata_index h.head.job
	regwr task_serial m.local_metadata_index h.head.serial
	regwr task_home_addr m.local_metadata_index h.loop.sender_addr
	regwr task_home_port m.local_metadata_index h.loop.sender_port
	regwr task_claim_port m.local_metadata_index h.head.claim_port
	regwr task_place m.local_metadata_index h.head.place
	invalidate h.head
	mov m.MainControlT_Submit_added 1
	LABEL_END_12 :	jmpneq LABEL_FALSE_13 m.MainControlT_Submit_added 0x1
	add h.loop.left 0xFFFF
	regrd m.local_metadata_held waiters 0x0
	jmpeq LABEL_END_14 m.local_metadata_held 0x0
	mov m.MainControlT_tmp_11 m.local_metadata_held
	add m.MainControlT_tmp_11 0xFFFFFFFF
	regwr waiters 0x0 m.MainControlT_tmp_11
	regrd m.local_metadata_index waiter_retrieve_ptr 0x0
	mov m.MainControlT_tmp_12 m.local_metadata_index
	add m.MainControlT_tmp_12 0x1
	regwr waiter_retrieve_ptr 0x0 m.MainControlT_tmp_12
	and m.local_metadata_index 0xFFFF
	regrd h.loop.executor_addr waiter_addr m.local_metadata_index
	regrd h.loop.executor_port waiter_port m.local_metadata_index
	regrd h.loop.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.loop.wanted waiter_wanted m.local_metadata_index
	regrd m.local_metadata_total waiting_slots 0x0
	mov m.MainControlT_tmp_13 m.local_metadata_total
	sub m.MainControlT_tmp_13 h.loop.wanted
	regwr waiting_slots 0x0 m.MainControlT_tmp_13
	LABEL_END_14 :	jmpeq LABEL_END_15 m.local_metadata_held 0x0
	mov h.loop.step 0x3
	mov h.loop.resume 0x1
	LABEL_END_15 :	regrd m.local_metadata_total enqueued 0x0
	mov m.MainControlT_tmp_14 m.local_metadata_total
	add m.MainControlT_tmp_14 0x1
	regwr enqueued 0x0 m.MainControlT_tmp_14
	jmp LABEL_END_11
	LABEL_FALSE_13 :	mov h.loop.step 0x7
	jmp LABEL_END_11
	LABEL_FALSE_11 :	jmpeq LABEL_TRUE_16 h.loop.step 0x2
	jmpeq LABEL_TRUE_16 h.loop.step 0x3
	jmpneq LABEL_FALSE_17 h.loop.step 0x4
	regrd m.local_metadata_total completed 0x0
	mov m.MainControlT_tmp_22 m.local_metadata_total
	add m.MainControlT_tmp_22 0x1
	regwr completed 0x0 m.MainControlT_tmp_22
	jmpeq LABEL_END_18 h.task.home_port 0x0
	mov h.falcon.count 0x0
	mov h.falcon.op 0x83
	mov h.ipv4.dst h.task.home_addr
	mov h.ipv4.length 0x64
	mov h.udp.dst h.task.home_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	LABEL_END_18 :	mov h.loop.step 0x0
	jmpeq LABEL_END_11 h.loop.wanted 0x0
	mov h.loop.step 0x2
	jmp LABEL_END_11
	jmp LABEL_END_11
	LABEL_FALSE_17 :	jmpeq LABEL_TRUE_20 h.loop.step 0x1
	jmpeq LABEL_TRUE_20 h.loop.step 0x7
	jmpeq LABEL_END_11 h.loop.step 0x0
	regrd m.local_metadata_held waiters 0x0
	jmpeq LABEL_END_22 m.local_metadata_held 0x0
	mov m.MainControlT_tmp_24 m.local_metadata_held
	add m.MainControlT_tmp_24 0xFFFFFFFF
	regwr waiters 0x0 m.MainControlT_tmp_24
	regrd m.local_metadata_index waiter_retrieve_ptr 0x0
	mov m.MainControlT_tmp_25 m.local_metadata_index
	add m.MainControlT_tmp_25 0x1
	regwr waiter_retrieve_ptr 0x0 m.MainControlT_tmp_25
	and m.local_metadata_index 0xFFFF
	regrd h.loop.executor_addr waiter_addr m.local_metadata_index
	regrd h.loop.executor_port waiter_port m.local_metadata_index
	regrd h.loop.executor_ticket waiter_ticket m.local_metadata_index
	regrd h.loop.wanted waiter_wanted m.local_metadata_index
	regrd m.local_metadata_total waiting_slots 0x0
	mov m.MainControlT_tmp_26 m.local_metadata_total
	sub m.MainControlT_tmp_26 h.loop.wanted
	regwr waiting_slots 0x0 m.MainControlT_tmp_26
	LABEL_END_22 :	jmpneq LABEL_FALSE_23 m.local_metadata_held 0x0
	mov h.loop.step 0x0
	jmp LABEL_END_11
	LABEL_FALSE_23 :	jmplt LABEL_TRUE_24 m.local_metadata_held h.loop.unvisited
	jmp LABEL_END_24
	LABEL_TRUE_24 :	mov h.loop.unvisited m.local_metadata_held
	LABEL_END_24 :	add h.loop.unvisited 0xFFFFFFFF
	mov h.loop.resume 0x0
	jmpeq LABEL_END_25 h.loop.unvisited 0x0
	mov h.loop.resume h.loop.step
	LABEL_END_25 :	jmpneq LABEL_FALSE_26 h.loop.step 0x5
	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x85
	mov h.ipv4.dst h.loop.executor_addr
	mov h.ipv4.length 0x44
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0x30
	mov m.local_metadata_replying 0x1
	mov h.loop.step h.loop.resume
	jmp LABEL_END_11
	LABEL_FALSE_26 :	jmpneq LABEL_FALSE_27 h.loop.executor_addr h.loop.sender_addr
	jmpneq LABEL_FALSE_27 h.loop.executor_port h.loop.sender_port
	mov h.loop.step h.loop.resume
	jmp LABEL_END_11
	LABEL_FALSE_27 :	mov h.loop.step 0x3
	jmp LABEL_END_11
	jmp LABEL_END_11
	LABEL_TRUE_20 :	regrd h.falcon.add_ptr add_ptr 0x0
	regrd h.falcon.retrieve_ptr retrieve_ptr 0x0
	regrd h.falcon.epoch epoch 0x0
	regrd m.local_metadata_total rejected 0x0
	mov m.MainControlT_tmp_23 m.local_metadata_total
	add m.MainControlT_tmp_23 h.loop.left
	regwr rejected 0x0 m.MainControlT_tmp_23
	mov h.falcon.ticket h.loop.sender_ticket
	mov h.falcon.count h.loop.left
	invalidate h.task
	mov h.falcon.op 0x81
	mov h.ipv4.dst h.loop.sender_addr
	mov m.MainControlT_tmp_3 h.loop.left
	shl m.MainControlT_tmp_3 0x5
	mov m.MainControlT_tmp_4 m.MainControlT_tmp_3
	add m.MainControlT_tmp_4 0x30
	mov h.ipv4.length m.MainControlT_tmp_4
	add h.ipv4.length 0x14
	mov h.udp.dst h.loop.sender_port
	mov m.MainControlT_tmp_5 h.loop.left
	shl m.MainControlT_tmp_5 0x5
	mov h.udp.length m.MainControlT_tmp_5
	add h.udp.length 0x30
	mov m.local_metadata_replying 0x1
	mov h.loop.step 0x0
	jmp LABEL_END_11
	LABEL_TRUE_16 :	regrd m.local_metadata_held queued 0x0
	jmpeq LABEL_END_28 m.local_metadata_held 0x0
	mov m.MainControlT_tmp_15 m.local_metadata_held
	add m.MainControlT_tmp_15 0xFFFFFFFF
	regwr queued 0x0 m.MainControlT_tmp_15
	regrd m.local_metadata_index retrieve_ptr 0x0
	mov m.MainControlT_tmp_16 m.local_metadata_index
	add m.MainControlT_tmp_16 0x1
	regwr retrieve_ptr 0x0 m.MainControlT_tmp_16
	and m.local_metadata_index 0x1FFFF
	regrd h.task.job task_job m.local_metadata_index
	regrd h.task.serial task_serial m.local_metadata_index
	regrd h.task.home_addr task_home_addr m.local_metadata_index
	regrd h.task.home_port task_home_port m.local_metadata_index
	regrd h.task.claim_port task_claim_port m.local_metadata_index
	regrd h.task.place task_place m.local_metadata_index
	LABEL_END_28 :	jmpeq LABEL_FALSE_29 m.local_metadata_held 0x0
	regrd m.local_metadata_total dispatched 0x0
	mov m.MainControlT_tmp_17 m.local_metadata_total
	add m.MainControlT_tmp_17 0x1
	regwr dispatched 0x0 m.MainControlT_tmp_17
	add h.loop.wanted 0xFFFF
	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x82
	mov h.ipv4.dst h.loop.executor_addr
	mov h.ipv4.length 0x64
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0x50
	mov m.local_metadata_replying 0x1
	jmpneq LABEL_END_11 h.loop.wanted 0x0
	mov h.loop.step h.loop.resume
	jmp LABEL_END_11
	jmp LABEL_END_11
	LABEL_FALSE_29 :	mov m.MainControlT_Serve_Park_parked 0
	regrd m.local_metadata_held waiters 0x0
	jmpeq LABEL_END_31 m.local_metadata_held 0x10000
	mov m.MainControlT_tmp_18 m.local_metadata_held
	add m.MainControlT_tmp_18 0x1
	regwr waiters 0x0 m.MainControlT_tmp_18
	regrd m.local_metadata_index waiter_add_ptr 0x0
	mov m.MainControlT_tmp_19 m.local_metadata_index
	add m.MainControlT_tmp_19 0x1
	regwr waiter_add_ptr 0x0 m.MainControlT_tmp_19
	and m.local_metadata_index 0xFFFF
	regwr waiter_addr m.local_metadata_index h.loop.executor_addr
	regwr waiter_port m.local_metadata_index h.loop.executor_port
	regwr waiter_ticket m.local_metadata_index h.loop.executor_ticket
	regwr waiter_wanted m.local_metadata_index h.loop.wanted
	regrd m.local_metadata_total waiting_slots 0x0
	mov m.MainControlT_tmp_20 m.local_metadata_total
	add m.MainControlT_tmp_20 h.loop.wanted
	regwr waiting_slots 0x0 m.MainControlT_tmp_20
	mov m.MainControlT_Serve_Park_parked 1
	LABEL_END_31 :	jmpneq LABEL_FALSE_32 m.MainControlT_Serve_Park_parked 0x1
	jmpneq LABEL_END_32 h.loop.step 0x2
	mov h.falcon.ticket h.loop.executor_ticket
	mov h.falcon.count h.loop.wanted
	mov h.falcon.op 0x84
	mov h.ipv4.dst h.loop.executor_addr
	mov h.ipv4.length 0x44
	mov h.udp.dst h.loop.executor_port
	mov h.udp.length 0x30
	mov m.local_metadata_replying 0x1
	jmp LABEL_END_32
	jmp LABEL_END_32
	LABEL_FALSE_32 :	regrd m.local_metadata_total unparked 0x0
	mov m.MainControlT_tmp_21 m.local_metadata_total
	add m.MainControlT_tmp_21 0x1
	regwr unparked 0x0 m.MainControlT_tmp_21
	LABEL_END_32 :	mov h.loop.step h.loop.resume
	LABEL_END_11 :	mov m.pna_main_output_metadata_output_port 0x0
	jmpeq LABEL_FALSE_34 h.loop.step 0x0
	jmpneq LABEL_END_35 m.local_metadata_replying 0x1
	mov m.mirrorSlot 0x0
	mov m.mirrorSession 0x1
	mirror m.mirrorSlot m.mirrorSession
	LABEL_END_35 :	recirculate
	jmp LABEL_END_34
	LABEL_FALSE_34 :	jmpneq LABEL_FALSE_36 m.local_metadata_replying 0x1
	invalidate h.loop
	jmp LABEL_END_34
	LABEL_FALSE_36 :	drop
	LABEL_END_34 :	emit h.ethernet
	emit h.ipv4
	emit h.udp
	emit h.falcon
	emit h.task
	emit h.loop
	emit h.head
	tx m.pna_main_output_metadata_output_port
}


