// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalogue/calls.h"
#include "system/process.h"
#include "system/subprocess.h"

#define LONGEST_NAME 255

/* libstdc++'s. */
char *__cxa_demangle(const char *name, char *to, size_t *size, int *status); /* NOLINT */

/* Leaves out C++'s parameters, template arguments and return type, and the compiler's suffixes. */
static char *plain_name(const char *symbol)
{
	g_autofree char *bare = g_strndup(symbol, 1 + strcspn(symbol + !!*symbol, "@."));
	char *full = g_str_has_prefix(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;
	GString *name = g_string_new(full ? "" : bare);
	int depth = 0;

	for (const char *at = full; at && *at; at++) {
		if (!depth && g_str_has_prefix(at, "operator") && !g_ascii_isalnum(at[8])) {
			g_string_append_len(name, at, at[8] ? 9 + (gssize)strcspn(at + 9, "(") : 8);
			break;
		}
		if (strchr("<([{", *at))
			depth++;
		else if (depth)
			depth -= strchr(">)]}", *at) != NULL;
		else if (*at == ' ' && g_str_has_prefix(at, " const"))
			at += strlen("const");
		else if (*at == ' ')
			g_string_truncate(name, 0);
		else if (*at != ':' || (name->len && !g_str_has_suffix(name->str, "::")))
			g_string_append_c(name, *at);
	}
	free(full);
	return g_string_free(g_string_truncate(name, LONGEST_NAME), false);
}

static void add_call(GVariantBuilder *calls, const char *symbol, const char *file, int line)
{
	g_autofree char *name = plain_name(symbol ?: "");
	g_autofree char *path = g_strndup(file && line > 0 ? file : "", LONGEST_NAME);

	g_variant_builder_add(calls, "(^ay^ayi)", name, path, *path ? line : 0);
}

/* Of a function's aliases, the one that programs use: MPI_Send for PMPI_Send, pause for __pause. */
static bool is_plainer(const char *name, const char *than)
{
	if (!than || strspn(name, "_") != strspn(than, "_"))
		return !than || strspn(name, "_") < strspn(than, "_");
	return strcspn(name, "@") < strcspn(than, "@");
}

/* One pass serves all offsets. libdwfl would make one for each. */
static const char **find_symbols(Dwfl_Module *module, Dwarf_Addr bias, const GArray *offsets)
{
	const char **symbols = g_new0(const char *, offsets->len);

	for (int i = dwfl_module_getsymtab(module); --i > 0;) {
		GElf_Addr start;
		GElf_Sym symbol;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);

		if (!name || !*name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		for (guint j = 0; j < offsets->len; j++)
			if (g_array_index(offsets, uint64_t, j) + bias - start < symbol.st_size &&
			    is_plainer(name, symbols[j]))
				symbols[j] = name;
	}
	return symbols;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

/* Adds each function that has the next one inlined at the address. Returns the innermost. */
static const char *add_inliners(GVariantBuilder *calls, Dwarf_Die *unit, Dwarf_Die *parent,
				Dwarf_Addr address, const char *function)
{
	Dwarf_Files *files;
	Dwarf_Die die;

	for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_namespace)
			function = add_inliners(calls, unit, &die, address, function);
		if (dwarf_haspc(&die, address) <= 0)
			continue;
		if (dwarf_tag(&die) == DW_TAG_inlined_subroutine &&
		    !dwarf_getsrcfiles(unit, &files, NULL)) {
			add_call(calls, function,
				 dwarf_filesrc(files, number_of(&die, DW_AT_call_file), NULL, NULL),
				 (int)number_of(&die, DW_AT_call_line));
			function = text_of(&die, DW_AT_linkage_name) ?: text_of(&die, DW_AT_name);
		}
		return add_inliners(calls, unit, &die, address, function);
	}
	return function;
}

static void add_name(FILE *results, uint64_t offset, const char *function, Dwarf_Die *unit,
		     Dwarf_Addr address)
{
	Dwarf_Line *source = unit ? dwarf_getsrc_die(unit, address) : NULL;
	GVariantBuilder calls;
	int line = 0;

	g_variant_builder_init(&calls, G_VARIANT_TYPE(CALLS_TYPE));
	if (unit)
		function = add_inliners(&calls, unit, unit, address, function);
	dwarf_lineno(source, &line);
	add_call(&calls, function, dwarf_linesrc(source, NULL, NULL), line);
	results_add(results, g_variant_new(NAME_TYPE, offset, &calls));
}

/* Each unit is asked, as clang writes no index of their addresses. */
static void add_lines(FILE *results, Dwfl_Module *module, Dwarf_Addr bias, const GArray *places,
		      const char **symbols)
{
	const uint64_t *offsets = (const uint64_t *)places->data;
	Dwarf_Addr unit_bias;

	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &unit_bias));)
		for (guint i = 0; i < places->len; i++)
			if (dwarf_haspc(unit, offsets[i] + bias - unit_bias) > 0)
				add_name(results, offsets[i], symbols[i], unit,
					 offsets[i] + bias - unit_bias);
}

/* The subprocess ends after this, so libdwfl's memory is not freed. */
void name_places(FILE *results, void *data)
{
	const struct naming *naming = data;
	const struct module *file = naming->module;
	const uint64_t *offsets = (const uint64_t *)naming->offsets->data;
	char *root = process_path(file->pid, "root");
	char *folders = g_strdup_printf(":.debug:%s/usr/lib/debug:/usr/lib/debug", root);
	char *path = g_strconcat(access(root, F_OK) ? "" : root, file->path, NULL);
	Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo,
				     .debuginfo_path = &folders };
	Dwfl *dwfl = dwfl_begin(&callbacks);
	int fd = module_open(file);
	Dwarf_Addr bias;
	Dwfl_Module *module;
	const char **symbols;

	/* Without it, libdwfl fetches nothing. */
	unsetenv("DEBUGINFOD_URLS");
	module = fd < 0 ? NULL : dwfl_report_elf(dwfl, path, path, fd, file->start, false);
	if (!module || dwfl_report_end(dwfl, NULL, NULL) || !dwfl_module_getelf(module, &bias))
		return;
	symbols = find_symbols(module, bias, naming->offsets);
	for (guint i = 0; i < naming->offsets->len; i++)
		add_name(results, offsets[i], symbols[i], NULL, 0);
	/* No user mends libc, and to unpack its lines takes longer than all else in a dump. */
	if (library_kind_of(module_name(file)) != LIBRARY_C) {
		/* The debug information may be too large to read in time. */
		subprocess_answer(results);
		add_lines(results, module, bias, naming->offsets, symbols);
	}
	g_free(symbols);
}
