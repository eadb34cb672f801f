"""The weights with which drafting chooses, each with its reason.

A score is a product of signals, in which 1 is neutral, less speaks against and more speaks for. The costs of
selectors, which only choose among ways to write the same thing, are in `steps`.
"""

# Which list is the page's own

LEAST_SCORE = 1.15  # of a list that is taken unasked
LEAST_OFFERED = 0.15  # of one that is shown as an alternative
MOSTLY = 0.5  # the share of rows beyond which a list counts as dated
LEAST_WORDY = 0.55  # undated rows with shorter titles are a menu
LEAST_ALIKE = 0.6  # rows that are built less alike only happen to stand together
FULL_LIST = 30  # rows; more count for little, since archives and site maps are the longest lists
DATED = 2  # added in full: dates are the surest sign of notices
DATES_EXCUSE_BREVITY = 0.4  # how far dates make up for short titles
SURE_DATE = 0.6  # the score from which a column of dates counts in full
TITLED_BY = {"attribute": 0.5, "neighbour": 0.65}  # a title that isn't the row's own text is a doubtful one
LINKS_UNLIKE = 0.6  # a list's links share a folder; a menu's go everywhere
IRREGULAR_POWER = 0.3  # for rows that give no item
TEXT_SHARE_POWER = 0.33  # the list is usually much of its page's text
PAGED = 1.4  # only the main list has a pager
ASIDE_HEADING = 0.5  # such as "Most read"
MISNAMED = 0.7  # in a "sidebar" that is too large and well dated to be one
IN_MARGIN = 0.25  # in a menu, sidebar or footer
IN_MAIN = 1.25
HIDDEN = 0.4  # such as a tab that isn't shown

# Which column is the title

TITLE_LETTERS = 24  # fewer may be a menu's word or a number
PARAGRAPH_LETTERS = 170  # more are a summary
IDEOGRAPH_LETTERS = 2.5
UNFILLED_POWER = 1.5  # every row has a title
WORDY_POWER = 0.8
REPEATED = 0.1  # a text that is the same in each row, such as "Download"
FORMULA = 0.7  # all begin with the same words
SENTENCES = 0.3  # taken off for long texts that end like a sentence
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
FOLLOWS_A_TITLE = 0.7  # and is longer, so it is a summary
PLAUSIBLE_TITLE = 0.6  # the least that a column needs to count against another
LATE_IN_ROW = 0.2  # taken off a title or link at the row's very end
COST_OF_SELECTOR = 1 / 200  # only breaks ties

# Which column is the link

OF_THE_TITLE = 2  # added where the title is the link's text
NAMED_LINK = 1.3
NAMED_OTHER_LINK = 0.6  # such as an author's or a category's
DOCUMENT = 1.05
PICTURE = 0.3
SHARING = 0.2  # to a social network, a login or a calendar

# Which column is the date

LEAST_DATED = 0.4  # of the rows
LEAST_DATED_BESIDE = 0.7  # where the dates stand outside the rows
LEAST_DATED_BY_THE_WAY = 0.85  # where they are part of a title, a link or a long text
BY_THE_WAY = 0.4
LONG_DATE_TEXT = 80  # characters
WITHOUT_YEAR = 0.55
NAMED_THE_DATE = 1.2  # such as "published"
NAMED_A_DATE = 1.1
NAMED_OTHER_DATE = 0.85  # such as "deadline"
UNORDERED = 0.7  # lists are sorted by the date that matters
IN_FUTURE = 0.2  # taken off
BESIDE_THE_ROW = 0.7
DATE_LATE_IN_ROW = 0.02
COST_OF_DATE_SELECTOR = 1 / 500
