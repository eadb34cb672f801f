"""Thresholds, and the factors that choose a list's title, link and date. The list's own weights are fitted.

A score is a product of factors, in which 1 is neutral, less speaks against and more speaks for. The costs of
selectors, which only choose among ways to write the same thing, are in `infer.page.selector_parts`.
"""

# Which list is the page's own

LEAST_OFFERED = 0.15  # of one that is shown as an alternative
MOSTLY = 0.5  # the share of rows beyond which a list counts as dated, or a column as filled
MOST_ROWS = 0.7
NEARLY_ALL = 0.8  # real lists have a few odd rows
RARE = 0.2  # a kind of link or row with a smaller share may be no item
LEAST_UNDATED = 3  # rows; two undated links are no list
LEAST_WORDY = 0.55  # undated rows with shorter titles are a menu
LEAST_WORDY_OF_ITEMS = 0.35  # unless their addresses are those of items
LEAST_ALIKE = 0.36  # rows that are built less alike only happen to stand together
DATES_EXCUSE_BREVITY = 0.4  # how far dates make up for short titles
SURE_DATE = 0.6  # the score from which a column of dates counts in full
MOST_BOARDS = 16  # more parts are the days or months of one list
SHARE_OF_DATA = 0.1  # assumed for a list that waits in a script
MISNAMED = 0.7  # in a "sidebar" that is too large and well dated to be one
SIDEBAR_ROWS, SIDEBAR_SHARE = 5, 0.25  # the most that a real one has of rows, and of the text
IN_MARGIN = 0.25  # in a menu, sidebar or footer
IN_MAIN = 1.25
HIDDEN = 0.4  # such as a tab that isn't shown

# Whether it runs newest first

SORTED = 0.9  # the share of steps up, by number or by the alphabet, that is no chance

# Which column is the title

TITLE_LETTERS = 24  # fewer may be a menu's word or a number
MENU_LETTERS = 30  # a link with more is no entry of a menu
PARAGRAPH_LETTERS = 170  # more are a summary
PARAGRAPH_POWER = 1.2
WORD_LETTERS = 3  # more are a word, and not just a sign
IDEOGRAPH_LETTERS = 2.5
UNFILLED_POWER = 1.5  # every row has a title
WORDY_POWER = 0.8
REPEATED = 0.1  # a text that is the same in each row, such as "Download"
SOME_MAY_RECUR = 1.15  # so that a few equal titles cost nothing
FORMULA = 0.7  # all begin with the same words
FORMULA_LETTERS, FEW_ROWS = 11, 4  # a shorter opening, or one of so few rows, is chance
LETTERS_IN_PROSE = 0.65  # the share of its characters; a case number has fewer
NO_PROSE = 0.1
FILE_NAME = 0.6  # taken off a file's name, a slug or a code
OF_AN_ATTACHMENT = 0.6  # in JSON, an attached file has a name and a date of its own
ENUMERATION = 0.4  # taken off a few short words between commas, such as judges or keywords
TWO_PARTIES = 0.5  # added for "A v. B", which is a title however short it is
LATER_LINE = 0.3  # taken off a cell's second line, which says more about its first
SENTENCE_LETTERS = 80
SENTENCES = 0.3  # taken off for long texts that end like a sentence
SAID_TWICE = 0.7  # taken off
BY_POSITION = 0.85  # a label that joins the row later takes the title's place
JUST_A_DATE = 0.7  # taken off
NAMED_TITLE = 1.5  # by its class, key or column heading
NAMED_NAME = 1.2
NAMED_OTHER_PART = 0.6  # such as an author or a summary
TITLE_FROM = {"element": 1, "member": 1, "own text": 0.8, "neighbour": 0.8, "attribute": 0.6}
LINKED = 0.8  # added where the text is a link
HEADING = 0.5  # added where it is a heading
BOLD = 0.6  # bold type is that much of a heading
HOLDS_A_BLOCK = 0.4  # it is a cell or card around the title
HOLDS_A_LINE = 0.5
HOLDS_A_DATE = 0.4
WRAPS_A_TITLE = 0.45  # "Read more about ..."
FOLLOWS_A_TITLE = 0.4  # and is longer, so it is a summary
MARKED_BUT_FOLLOWS = 0.7  # unless it is the link, or is named as the title
LONGER = 1.3
SUMMARY_LETTERS, TEASER_LETTERS = 70, 45  # the least after any title, and after a heading
BRIEF_BUT_PLAUSIBLE = 1.4  # two names with a "v." between them are a title too
PLAUSIBLE_TITLE = 0.6  # the least that a column needs to count against another
LATE_IN_ROW = 0.2  # taken off a title or link at the row's very end
COST_OF_SELECTOR = 1 / 200  # only breaks ties

# Which column is the link

OF_THE_TITLE = 2  # added where the title is the link's text
BESIDE_THE_TITLE = 0.05  # the share of that for a link that only stands in the same element
NAMED_LINK = 1.3
NAMED_OTHER_LINK = 0.6  # such as an author's or a category's
DOCUMENT = 1.3  # the paper itself, rather than a page about it
MEDIA = 0.3  # a picture or a recording
UNLABELLED = 0.6  # an icon, which is no file
SHARING = 0.2  # to a social network, a login or a calendar

# Which column is the date

LEAST_DATED = 0.4  # of the rows
LEAST_DATED_BESIDE = 0.7  # where the dates stand outside the rows
LEAST_DATED_BY_THE_WAY = 0.85  # where they are part of a title, a link or a long text
BY_THE_WAY = 0.4
LONG_DATE_TEXT = 80  # characters
A_CHARACTER_MORE = 1 / 400  # taken off, since the date alone is surer than its whole cell
WITHOUT_YEAR = 0.55
NAMED_THE_DATE = 1.2  # such as "published"
NAMED_A_DATE = 1.1
NAMED_OTHER_DATE = 0.85  # such as "deadline"
UNORDERED = 0.7  # lists are sorted by the date that matters
ORDER_ASSUMED = 0.9  # so that an attribute that settles the order wins
LEAST_REAL_DAYS = 0.9  # of a column of bare numbers; case numbers run on past the 12th month
SCATTERED, SCATTERED_DAYS = 0.6, 3 * 365  # bare numbers in less order, over a longer time, are no dates
ONE_FOR_ALL = 0.4  # one date above the whole list
IN_FUTURE = 0.2  # taken off
BESIDE_THE_ROW = 0.7
DATE_LATE_IN_ROW = 0.02
COST_OF_DATE_SELECTOR = 1 / 500
