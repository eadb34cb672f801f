import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Scanner;
import java.util.regex.Pattern;

/** For each line of a pattern and a text, both in hex, prints the non-empty matches in hex. */
class Matches {
    public static void main(String[] args) {
        var hex = HexFormat.of();
        for (var in = new Scanner(System.in); in.hasNext(); System.out.println()) {
            var pattern = Pattern.compile(new String(hex.parseHex(in.next()), UTF_8), Pattern.DOTALL);
            var matcher = pattern.matcher(new String(hex.parseHex(in.next()), UTF_8));
            matcher.results().forEach(match -> System.out.print(hex.formatHex(match.group().getBytes(UTF_8)) + " "));
        }
    }
}
