// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <endian.h>
#include <string.h>

#include <trace-subpkg/abi/check.h>

#include "digest.h"

static uint64_t key[2];
static uint32_t key_id;

static inline uint64_t rotate(uint64_t word, int bits)
{
	return word << bits | word >> (64 - bits);
}

/* Each step can be undone, so a change to one word always changes the sum. */
static inline uint64_t mix(uint64_t lane, uint64_t word)
{
	return rotate((lane ^ word) * UINT64_C(0x9e3779b97f4a7c15), 29);
}

static inline uint64_t word_at(const uint8_t *bytes, size_t index)
{
	uint64_t word;

	memcpy(&word, bytes + index * sizeof(word), sizeof(word));
	return le64toh(word);
}

static inline void add_stripes(struct sum *sum, const uint8_t *bytes, size_t count)
{
	uint64_t a = sum->lanes[0], b = sum->lanes[1], c = sum->lanes[2], d = sum->lanes[3];

	for (; count; count--, bytes += SUM_STRIPE) {
		a = mix(a, word_at(bytes, 0));
		b = mix(b, word_at(bytes, 1));
		c = mix(c, word_at(bytes, 2));
		d = mix(d, word_at(bytes, 3));
	}
	sum->lanes[0] = a;
	sum->lanes[1] = b;
	sum->lanes[2] = c;
	sum->lanes[3] = d;
}

/* A device may write the bytes meanwhile, and a sanitizer may think them freed. */
void sum_add(struct sum *sum, const void *from, size_t size)
{
	size_t held = sum->length % SUM_STRIPE;
	const uint8_t *bytes = from;

	sum->length += size;
	if (held) {
		for (; size && held < SUM_STRIPE; size--)
			sum->rest[held++] = *(const volatile uint8_t *)bytes++;
		if (held < SUM_STRIPE)
			return;
		add_stripes(sum, sum->rest, 1);
	}
	add_stripes(sum, bytes, size / SUM_STRIPE);
	bytes += size - size % SUM_STRIPE;
	/* Not memcpy(), which a sanitizer in the host would check. */
	for (size_t i = 0; i < size % SUM_STRIPE; i++)
		sum->rest[i] = ((const volatile uint8_t *)bytes)[i];
}

uint64_t sum_end(struct sum *sum)
{
	size_t held = sum->length % SUM_STRIPE;
	uint64_t result = sum->length;

	if (held) {
		memset(sum->rest + held, 0, SUM_STRIPE - held);
		add_stripes(sum, sum->rest, 1);
	}
	for (int i = 0; i < SUM_LANES; i++)
		result = mix(result, sum->lanes[i]);
	return result;
}

static inline __attribute__((always_inline)) void sip_round(uint64_t v[4])
{
	v[0] += v[1];
	v[2] += v[3];
	v[1] = rotate(v[1], 13) ^ v[0];
	v[3] = rotate(v[3], 16) ^ v[2];
	v[0] = rotate(v[0], 32) + v[3];
	v[2] += v[1];
	v[1] = rotate(v[1], 17) ^ v[2];
	v[3] = rotate(v[3], 21) ^ v[0];
	v[2] = rotate(v[2], 32);
}

static inline __attribute__((always_inline)) void sip_add(uint64_t v[4], uint64_t word)
{
	v[3] ^= word;
	sip_round(v);
	v[0] ^= word;
}

/* SipHash-1-3 of the two words. */
uint32_t digest_of_message(uint64_t sum, uint64_t message)
{
	uint64_t v[4] = { key[0] ^ UINT64_C(0x736f6d6570736575),
			  key[1] ^ UINT64_C(0x646f72616e646f6d),
			  key[0] ^ UINT64_C(0x6c7967656e657261),
			  key[1] ^ UINT64_C(0x7465646279746573) };

	sip_add(v, message);
	sip_add(v, sum);
	sip_add(v, UINT64_C(16) << 56);
	v[2] ^= 0xff;
	sip_round(v);
	sip_round(v);
	sip_round(v);
	return (uint32_t)(v[0] ^ v[1] ^ v[2] ^ v[3]) ?: 1;
}

bool digest_set_key(const char *text)
{
	static const char digits[] = "0123456789abcdef";

	if (!text || strspn(text, digits) != CHECK_KEY_DIGITS)
		return false;
	for (int i = 0; i < CHECK_KEY_DIGITS; i++)
		key[i / 16] = key[i / 16] << 4 | (strchr(digits, text[i]) - digits);
	key_id = digest_of_message(0, UINT64_MAX);
	return true;
}

uint32_t digest_key_id(void)
{
	return key_id;
}
