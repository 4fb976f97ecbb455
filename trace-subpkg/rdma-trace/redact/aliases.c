// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <arpa/inet.h>
#include <string.h>

#include <glib.h>

#include "aliases.h"
#include "catalogue/calls.h"

/* Below this an address may be an offset into a region, and above that it is a mistake. */
#define LOWEST_POINTER (UINT64_C(1) << 32)
#define HIGHEST_POINTER (UINT64_C(1) << 62)
#define QKEY_CONTROLLED 0x80000000

/* From 1, in the order in which the values of one kind are met. */
static unsigned int serial_of(const char *kind, const char *text)
{
	static GHashTable *kinds;
	GHashTable *serials;

	kinds = kinds ?: g_hash_table_new(g_str_hash, g_str_equal);
	serials = g_hash_table_lookup(kinds, kind);
	if (!serials) {
		serials = g_hash_table_new(g_str_hash, g_str_equal);
		g_hash_table_insert(kinds, (void *)kind, serials);
	}
	if (!g_hash_table_contains(serials, text))
		g_hash_table_insert(serials, g_strdup(text),
				    GUINT_TO_POINTER(g_hash_table_size(serials) + 1));
	return GPOINTER_TO_UINT(g_hash_table_lookup(serials, text));
}

static unsigned int serial_of_number(const char *kind, uint64_t number)
{
	char text[24];

	g_snprintf(text, sizeof(text), "%" G_GINT64_MODIFIER "x", number);
	return serial_of(kind, text);
}

static const char *lasting(char *text)
{
	const char *interned = g_intern_string(text);

	g_free(text);
	return interned;
}

const char *alias_of(const char *kind, const char *text)
{
	/* A dump's verdict rests on these, and they are public. */
	if ((g_str_equal(kind, "function") && call_kind_of(text)) ||
	    (g_str_equal(kind, "module") && library_kind_of(text)))
		return text;
	return *text ? lasting(g_strdup_printf("%s-%u", kind, serial_of(kind, text))) : "";
}

/* The kind of address stays, since a mix of kinds is a cause. */
static const char *alias_of_ip(const char *text)
{
	static const char *const public[] = { "", "::", "::1", "0.0.0.0", "127.0.0.1", NULL };
	const char *prefix = "2001:db8";
	struct in6_addr address;
	unsigned int serial;

	if (g_strv_contains(public, text))
		return g_intern_string(text);
	if (g_str_has_prefix(text, "::ffff:") && strchr(text, '.'))
		return lasting(g_strconcat("::ffff:", alias_of_ip(text + strlen("::ffff:")), NULL));
	serial = serial_of("address", text);
	if (inet_pton(AF_INET, text, &address) == 1)
		return lasting(g_strdup_printf("10.%u.%u.%u", serial >> 16 & 255, serial >> 8 & 255,
					       serial & 255));
	if (g_str_has_prefix(text, "fe80:"))
		prefix = "fe80";
	else if (inet_pton(AF_INET6, text, &address) == 1 && IN6_IS_ADDR_MULTICAST(&address))
		prefix = "ff0e";
	return lasting(g_strdup_printf("%s::%x:%x", prefix, 1 + (serial >> 16), serial & 0xffff));
}

/* "192.0.2.1:7471" or "[fe80::1]:7471". The port stays. */
static const char *alias_of_endpoint(const char *text)
{
	const char *port = strrchr(text, ':');
	int bracket = text[0] == '[';
	g_autofree char *ip = NULL;

	if (!port || port - text < 2 * bracket || port[1 + strspn(port + 1, "0123456789")])
		return alias_of("address", text);
	ip = g_strndup(text + bracket, port - text - 2 * bracket);
	return lasting(
		g_strconcat(bracket ? "[" : "", alias_of_ip(ip), bracket ? "]" : "", port, NULL));
}

/* A text that is not known to be harmless is replaced. */
const char *alias_of_text(const struct field *field, const char *text)
{
	static const char *const harmless[] = {
		"dev",	 "dev_name", "verb",	"provider", "opcode",  "what",	"rdma_core_version",
		"state", "qp_state", "qp_type", "wchan",    "missing", "event", "last_opcode",
		"call",	 "why",	     NULL
	};

	if (g_strv_contains(harmless, field->name))
		return text;
	if (g_str_has_suffix(field->name, "gid"))
		return alias_of_ip(text);
	if (g_str_has_suffix(field->name, "_addr"))
		return alias_of_endpoint(text);
	return alias_of(g_str_equal(field->name, "procname") ? "program" : "text", text);
}

/* All move by one secret number of pages, so that a range still holds what it held. */
static uint64_t alias_of_pointer(uint64_t pointer)
{
	static uint64_t shift;

	shift = shift ?: (UINT64_C(1) << 48) + ((uint64_t)g_random_int() << 16);
	return pointer >= LOWEST_POINTER && pointer < HIGHEST_POINTER ? pointer + shift : pointer;
}

/*
 * A large wr_id may be a pointer, with a tag in any bits. It is not moved like one, because a
 * wr_id that can be guessed would then give the amount away.
 */
static uint64_t alias_of_wr_id(uint64_t wr_id)
{
	static char *secret;
	g_autoptr(GHmac) hmac = NULL;
	uint64_t digest[4];

	if (wr_id < LOWEST_POINTER)
		return wr_id;
	secret = secret ?: g_uuid_string_random();
	hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret));
	g_hmac_update(hmac, (const guchar *)&wr_id, sizeof(wr_id));
	g_hmac_get_digest(hmac, (guint8 *)digest, &(gsize){ sizeof(digest) });
	return HIGHEST_POINTER | digest[0] % HIGHEST_POINTER;
}

/* The keys of one window differ only in their last byte, and so must their aliases. */
static uint64_t alias_of_key(uint64_t key)
{
	static uint32_t mask;

	mask = mask ?: g_random_int_range(1, 256);
	return (uint64_t)serial_of_number("key", key >> 8) << 8 | ((key ^ mask) & 255);
}

uint64_t alias_of_number(const struct field *field, uint64_t number)
{
	static const char *const pointers[] = { "iova", "id", "listen_id", NULL };
	const char *name = field->name;

	if (!number || (int64_t)number == RDMA_ABSENT)
		return number;
	if (g_str_has_suffix(name, "wr_id"))
		return alias_of_wr_id(number);
	if (field->kind != FIELD_HEX && field->kind != FIELD_OPT_HEX &&
	    field->kind != FIELD_SEQ_HEX)
		return number;
	if (g_str_has_suffix(name, "qkey"))
		return (number & QKEY_CONTROLLED) | serial_of_number("qkey", number);
	if (g_str_has_suffix(name, "key"))
		return alias_of_key(number);
	if (g_str_equal(name, "key_id"))
		return serial_of_number("key_id", number);
	if (g_str_has_suffix(name, "guid"))
		return serial_of_number("guid", number);
	if (g_str_has_suffix(name, "addr") || g_strv_contains(pointers, name))
		return alias_of_pointer(number);
	return number;
}
