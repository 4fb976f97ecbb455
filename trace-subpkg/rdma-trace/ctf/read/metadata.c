// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "ctf2.h"
#include "files.h"
#include "lttng_layout.h"
#include "metadata.h"
#include "ring_layout.h"

#define PACKET_MAGIC 0x75d11d57

/* In the byte order of the machine that was traced. Sizes are in bits. */
struct __attribute__((packed)) packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum, content_size, packet_size;
	uint8_t compression, encryption, checksum_kind, major, minor;
};

static bool read_header(const char *data, size_t size, struct packet_header *header)
{
	if (size < sizeof(*header))
		return false;
	memcpy(header, data, sizeof(*header));
	if (header->magic == GUINT32_SWAP_LE_BE(PACKET_MAGIC)) {
		header->content_size = GUINT32_SWAP_LE_BE(header->content_size);
		header->packet_size = GUINT32_SWAP_LE_BE(header->packet_size);
	} else if (header->magic != PACKET_MAGIC) {
		return false;
	}
	return header->content_size / 8 >= sizeof(*header) &&
	       header->content_size <= header->packet_size;
}

/* LTTng 2.13 wraps the text in packets. Returns false if they end badly. */
static bool unwrap(const char *data, size_t size, GString *text)
{
	struct packet_header header;
	size_t offset = 0;

	while (offset < size && read_header(data + offset, size - offset, &header)) {
		size_t length = MIN(header.content_size / 8, size - offset);

		g_string_append_len(text, data + offset + sizeof(header), length - sizeof(header));
		if (length < header.content_size / 8)
			return false;
		offset += header.packet_size / 8;
	}
	return offset >= size;
}

/* The length of the whole declarations and comments that the text begins with. */
static size_t whole_length(const char *text)
{
	const char *whole = text;
	int depth = 0;

	for (const char *at = text; at && *at; at = at ? at + 1 : NULL) {
		bool between = at == whole;

		if (at[0] == '/' && at[1] == '*') {
			at = strstr(at + 2, "*/");
			at = at ? at + 1 : NULL;
		} else if (*at == '"') {
			at = strchr(at + 1, '"');
			between = false;
		} else {
			depth += (*at == '{') - (*at == '}');
			between = (between && g_ascii_isspace(*at)) || (*at == ';' && !depth);
		}
		if (at && between)
			whole = at + 1;
	}
	return whole - text;
}

static GMatchInfo *match(const char *text, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	GMatchInfo *found;

	g_regex_match(regex, text, 0, &found);
	return found;
}

/* What the pattern's first group matches, or NULL. */
static char *find(const char *text, const char *pattern)
{
	g_autoptr(GMatchInfo) found = match(text, pattern);

	return g_match_info_matches(found) ? g_match_info_fetch(found, 1) : NULL;
}

static bool parse_uuid(const char *digits, uint8_t *uuid)
{
	if (!digits || !g_uuid_string_is_valid(digits))
		return false;
	for (size_t i = 0; i < 16; i++, digits += 2) {
		digits += *digits == '-';
		uuid[i] = g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1]);
	}
	return true;
}

static bool find_uuid(const char *text, uint8_t *uuid)
{
	g_autofree char *found = find(text, "\\btrace\\s*{[^}]*?\\buuid\\s*=\\s*\"([^\"]*)\"");

	return parse_uuid(found, uuid);
}

static void find_classes(const char *text, GArray *classes)
{
	g_autoptr(GMatchInfo) found = match(text, "^stream\\s*{(?:[^{}]*?\\bid\\s*=\\s*(\\d+);)?");

	for (; g_match_info_matches(found); g_match_info_next(found, NULL)) {
		g_autofree char *digits = g_match_info_fetch(found, 1);
		uint32_t id = g_ascii_strtoull(digits ?: "0", NULL, 10);

		g_array_append_val(classes, id);
	}
}

static unsigned int count(const char *text, const char *pattern)
{
	g_autoptr(GMatchInfo) found = match(text, pattern);
	unsigned int total = 0;

	for (; g_match_info_matches(found); g_match_info_next(found, NULL))
		total++;
	return total;
}

static bool is_ours(const char *text)
{
	return strstr(text, "rdma_core_") || strstr(text, "ust_tracef");
}

/* LTTng 2.13 names its types first. Later releases and ctf2.c spell out each field's. */
static struct metadata *describe(const char *path, const char *text)
{
	struct metadata *metadata = g_new0(struct metadata, 1);

	metadata->path = g_strdup(path);
	metadata->session = find(text, "^\\s*trace_name = \"(.*)\";");
	metadata->classes = g_array_new(false, false, sizeof(uint32_t));
	find_classes(text, metadata->classes);
	metadata->shared_classes =
		MIN(count(text, " events_discarded;\\s*}"), metadata->classes->len);
	metadata->ours = is_ours(text);
	metadata->known_layout =
		count(text, " timestamp_end;\n.* content_size;") && find_uuid(text, metadata->uuid);
	metadata->short_counts =
		count(text, "{ size = 32;[^}]*} (:= unsigned long|events_discarded);");
	metadata->by_lttng = metadata->known_layout && strstr(text, "tracer_name = \"lttng-");
	return metadata;
}

/* NULL unless it is as ctf/write/metadata.c writes it. */
static struct metadata *describe_ring(const char *path, const char *text)
{
	static const char pattern[] =
		"^/\\* CTF 1.8 \\*/\n\n(?:typealias integer [^\n]*\n)+\n"
		"trace {\n\tmajor = 1;\n\tminor = 8;\n\tuuid = \"([^\"]*)\";\n"
		"\tbyte_order = (..);\n[^}]*};\n};\n\n"
		"env {\n\ttracer_name = \"rdma-trace\";\n\thostname = \"([^\"\\\\]*)\";\n};\n\n"
		"clock {\n\tname = \"monotonic\";\n(?:\tuuid = \"([^\"]*)\";\n)?"
		"\tfreq = 1000000000;\n\toffset = (\\d+);\n\tabsolute = true;\n};\n\n";
	enum {
		HEAD,
		UUID,
		ORDER,
		HOST,
		BOOT,
		OFFSET
	};
	static GRegex *regex;
	g_autoptr(GMatchInfo) found = NULL;
	g_auto(GStrv) parts = NULL;
	struct metadata ring = { .ours = true, .known_layout = true };
	struct metadata *metadata;

	regex = regex ?: g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
	if (!g_regex_match(regex, text, 0, &found))
		return NULL;
	parts = g_match_info_fetch_all(found);
	ring.layout = ring_layout_of(text + strlen(parts[HEAD]));
	if (!ring.layout || !parse_uuid(parts[UUID], ring.uuid) || !strstr(text, "rdma_core_") ||
	    !g_str_equal(parts[ORDER], G_BYTE_ORDER == G_LITTLE_ENDIAN ? "le" : "be"))
		return NULL;
	metadata = g_new(struct metadata, 1);
	*metadata = ring;
	metadata->path = g_strdup(path);
	metadata->host = g_strdup(parts[HOST]);
	metadata->has_boot = parse_uuid(parts[BOOT], metadata->boot);
	metadata->origin = g_ascii_strtoll(parts[OFFSET], NULL, 10);
	metadata->classes = g_array_set_size(g_array_new(false, true, sizeof(uint32_t)), 1);
	return metadata;
}

/* Adds the layout, if all is as LTTng 2.13 usually writes it. */
static void describe_lttng(struct metadata *metadata, const char *text)
{
	static const char pattern[] =
		"\tbyte_order = le;\n[^}]*};\n};\n\n"
		"env {\n[^}]*\thostname = \"([^\"\\\\]*)\";\n[^}]*};\n\n"
		"clock {\n\tname = \"monotonic\";\n\tuuid = \"([^\"]*)\";\n[^}]*"
		"\tfreq = 1000000000;.*\n.*\n\toffset = (\\d+);\n};\n";
	enum {
		HOST = 1,
		BOOT,
		OFFSET
	};
	g_autoptr(GMatchInfo) found = match(text, pattern);
	g_auto(GStrv) parts = g_match_info_fetch_all(found);
	int end;

	if (!parts || !g_match_info_fetch_pos(found, 0, NULL, &end))
		return;
	metadata->layout = lttng_layout_of(text + end);
	metadata->host = g_strdup(parts[HOST]);
	metadata->has_boot = parse_uuid(parts[BOOT], metadata->boot);
	metadata->origin = g_ascii_strtoll(parts[OFFSET], NULL, 10);
}

/* These two fill in the text of CTF 1.8, and return false if the file is damaged. */
static bool read_ctf_1(const char *data, size_t size, GString *text)
{
	struct packet_header header;
	bool sound = true;
	size_t length;

	if (read_header(data, size, &header))
		sound = unwrap(data, size, text);
	else
		g_string_append_len(text, data, size);
	length = whole_length(text->str);
	sound &= length == text->len;
	g_string_truncate(text, length);
	return sound;
}

static bool read_ctf_2(const char *data, size_t size, GString *text, bool *unsupported)
{
	enum ctf2_result result = ctf2_translate(data, text);

	*unsupported = result == CTF2_UNSUPPORTED;
	return result != CTF2_DAMAGED && strlen(data) == size;
}

struct metadata *metadata_read(const char *folder, struct trace_totals *totals)
{
	g_autofree char *path = g_build_filename(folder, METADATA_NAME, NULL);
	g_autoptr(GBytes) bytes = file_contents(path, totals);
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_ctf_2, sound, unsupported = false;
	struct metadata *metadata;
	const char *data;
	size_t size;

	if (!bytes)
		return NULL;
	data = g_bytes_get_data(bytes, &size);
	metadata = memchr(data, 0, size) ? NULL : describe_ring(path, data);
	if (metadata)
		return metadata;
	is_ctf_2 = data[0] == CTF2_SEPARATOR;
	sound = is_ctf_2 ? read_ctf_2(data, size, text, &unsupported) :
			   read_ctf_1(data, size, text);
	if (unsupported && is_ours(text->str)) {
		totals_warn(totals,
			    "%s uses a part of CTF 2 that rdma-trace cannot read, so its trace was "
			    "left out. Record with `lttng create --trace-format=ctf-1.8`",
			    path);
		return NULL;
	}
	if (!strstr(text->str, "clock {")) {
		totals_warn(totals, "%s is truncated or damaged, and was left out", path);
		return NULL;
	}
	metadata = describe(path, text->str);
	metadata->damaged = !sound;
	if (sound && metadata->by_lttng && !metadata->short_counts)
		describe_lttng(metadata, text->str);
	/* libbabeltrace2 refuses a cut declaration, and 2.0 never returns from a cut packet. */
	if (is_ctf_2 || !sound)
		metadata->rewritten = g_strconcat("/* CTF 1.8 */\n", text->str, NULL);
	if (!sound)
		totals_warn(totals,
			    "%s is truncated or damaged: the events that it no longer "
			    "describes were left out",
			    path);
	return metadata;
}

void metadata_free(struct metadata *metadata)
{
	g_free(metadata->path);
	g_free(metadata->rewritten);
	g_free(metadata->session);
	g_free(metadata->host);
	g_array_unref(metadata->classes);
	g_free(metadata);
}

bool metadata_declares(const struct metadata *metadata, uint32_t stream_class)
{
	for (guint i = 0; i < metadata->classes->len; i++)
		if (g_array_index(metadata->classes, uint32_t, i) == stream_class)
			return true;
	return false;
}
