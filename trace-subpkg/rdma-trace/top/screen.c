// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The live view. Only the rows on screen are turned into text. */
#include <curses.h>
#include <unistd.h>

#include "output.h"

#define HEADER_LINES 3
#define SIDEWAYS_STEP 20

struct screen {
	const struct sampler *sampler;
	struct layout layout;
	int top, left;
};

static void put_line(int y, char *text, int left, attr_t look)
{
	long length = g_utf8_strlen(text, -1);
	const char *from = g_utf8_offset_to_pointer(text, MIN(left, length));
	const char *to = g_utf8_offset_to_pointer(text, MIN(left + COLS, length));

	attrset(look);
	mvhline(y, 0, ' ' | look, COLS);
	mvaddnstr(y, 0, from, (int)(to - from));
	g_free(text);
}

static int page(void)
{
	return MAX(LINES - HEADER_LINES, 1);
}

static void draw(struct screen *screen)
{
	const struct layout *layout = &screen->layout;
	const struct sample *sample = screen->sampler->sample;
	g_autoptr(GPtrArray) rows = table_rows(sample, layout->view, layout->order);
	int count = (int)rows->len, i;

	screen->top = MAX(MIN(screen->top, count - page()), 0);
	erase();
	put_line(0, table_summary(sample), 0, A_BOLD);
	put_line(1,
		 g_strdup_printf(
			 "q quit  v view  s sort (%s)  r reverse  arrows scroll (%d-%d of %d)",
			 sort_keys[layout->order.key], MIN(screen->top + 1, count),
			 MIN(screen->top + page(), count), count),
		 0, A_NORMAL);
	put_line(2, table_heading(layout->view), screen->left, A_REVERSE);
	if (!sample->queues->len)
		put_line(HEADER_LINES, table_empty(sample, &screen->sampler->selection), 0,
			 A_NORMAL);
	for (i = 0; i < page() && screen->top + i < count; i++) {
		const struct queue *row = rows->pdata[screen->top + i];

		put_line(HEADER_LINES + i, table_line(layout->view, row), screen->left,
			 row->stalled_seconds > 0 || row->error_count ? A_BOLD : A_NORMAL);
	}
	refresh();
}

static void handle_key(struct screen *screen, int key)
{
	struct layout *layout = &screen->layout;

	switch (key) {
	case 'v':
		layout->view = (layout->view + 1) % (VIEW_PROCESSES + 1);
		screen->top = screen->left = 0;
		break;
	case 's':
		layout->order.key = sort_keys[layout->order.key + 1] ? layout->order.key + 1 : 0;
		break;
	case 'r':
		layout->order.reverse = !layout->order.reverse;
		break;
	case KEY_UP:
	case KEY_DOWN:
		screen->top += key == KEY_UP ? -1 : 1;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		screen->top += key == KEY_PPAGE ? -page() : page();
		break;
	case KEY_HOME:
	case KEY_END:
		screen->top = key == KEY_HOME ? 0 : (int)screen->sampler->sample->queues->len;
		break;
	case KEY_LEFT:
	case KEY_RIGHT:
		screen->left += key == KEY_LEFT ? -SIDEWAYS_STEP : SIDEWAYS_STEP;
		screen->left = CLAMP(screen->left, 0, 8 * SIDEWAYS_STEP);
		break;
	default:
		break;
	}
}

/* Takes all waiting keys, as poll() cannot see those that ncurses holds. False to quit. */
static bool handle_keys(struct screen *screen)
{
	int key;

	while ((key = getch()) != ERR) {
		if (key >= 'A' && key <= 'Z')
			key += 'a' - 'A';
		if (key == 'q')
			return false;
		handle_key(screen, key);
	}
	return true;
}

bool show_on_screen(struct sampler *sampler, struct layout layout, GError **error)
{
	struct screen screen = { sampler, layout };
	SCREEN *terminal;
	enum wake wake;

	/* A line on standard error would spoil the screen. The summary has their number. */
	sampler->quiet = true;
	if (!sampler_take(sampler, error))
		return false;
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal) {
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
			    "cannot draw on a terminal of type '%s'. Set TERM, or pass --once.",
			    g_getenv("TERM") ?: "");
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	curs_set(0);

	while (handle_keys(&screen)) {
		draw(&screen);
		wake = sampler_wait(sampler, STDIN_FILENO);
		if (wake == WAKE_END || (wake == WAKE_DUE && !sampler_take(sampler, error)))
			break;
	}
	endwin();
	delscreen(terminal);
	return !*error;
}
