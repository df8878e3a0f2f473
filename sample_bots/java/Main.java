// A Referee bot that plays any game at random. Start from choose().
// Each message is one line of JSON. This finds what it needs in it with patterns.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

public class Main {
    static final Pattern TYPE = Pattern.compile("\"type\": *\"(\\w+)\"");
    static final Pattern SEED = Pattern.compile("\"seed\": *(\\d+)");
    static final Pattern LEGAL = Pattern.compile("\"legal\": *\\[ *\"(.*?)\" *]");
    static final Pattern BETWEEN_MOVES = Pattern.compile("\", *\"");
    static final Random random = new Random();

    /** {@code turn} is the whole message, with the position under "view". */
    static String choose(String turn, List<String> legal) {
        return legal.get(random.nextInt(legal.size()));
    }

    static String find(Pattern pattern, String line) {
        Matcher found = pattern.matcher(line);
        return found.find() ? found.group(1) : "";
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String type = find(TYPE, line);
            if (type.equals("hello")) {
                System.out.println("{\"ready\": true}");
            } else if (type.equals("start")) {
                random.setSeed(Long.parseLong(find(SEED, line)));
            } else if (type.equals("turn")) {
                List<String> legal = List.of(BETWEEN_MOVES.split(find(LEGAL, line)));
                System.out.println("{\"move\": \"" + choose(line, legal) + "\"}");
            }
        }
    }
}
