"""The thresholds that several modules of drafting share. Weights are fitted, and stand in weights.json."""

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
SIDEBAR_ROWS, SIDEBAR_SHARE = 5, 0.25  # the most that a real one has of rows, and of the text
IN_MARGIN = 0.25  # in a menu, sidebar or footer
IN_MAIN = 1.25
HIDDEN = 0.4  # such as a tab that isn't shown

# Whether it runs newest first

SORTED = 0.9  # the share of steps up, by number or by the alphabet, that is no chance

# Columns
TITLE_LETTERS = 24  # fewer may be a menu's word or a number
MENU_LETTERS = 30  # a link with more is no entry of a menu
PLAUSIBLE_TITLE = 0.6  # the least that a column needs to count against another
LEAST_REAL_DAYS = 0.9  # of a column of bare numbers; case numbers run on past the 12th month
COST_OF_SELECTOR = 1 / 200  # only breaks ties
