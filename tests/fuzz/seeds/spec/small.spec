struct pair_t {
	bit<16> kind
	bit<48> value
	bit<128> wide
}
struct metadata_t {
	bit<32> port
	bit<32> pass
	bit<64> sum
	bit<64> spare
}
metadata instanceof metadata_t
header outer instanceof pair_t
header inner instanceof pair_t
regarray sums size 0x10 initval 7
apply {
	rx m.port
	recircid m.pass
	extract h.outer
	jmpgt SEND m.pass 0x2 ; a comment
	jmpnv LOST h.outer
	regrd m.sum sums h.outer.kind
	add m.sum h.outer.value
	regwr sums m.pass m.sum
	regadd sums 1 m.sum
	validate h.inner
	mov h.inner.kind 0x800
	shl h.inner.value 3
	mirror m.pass m.pass
	recirculate
	jmp SEND
	LOST :	invalidate h.outer
	drop
	SEND :	emit h.inner
	emit h.outer
	tx m.port
}
