import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;

/** A Referee bot. Start from choose(), at the end. Turn.java says what a Turn holds. */
public class Main {
    static int pileSize(Turn turn, int seat, int number) {
        JsonObject army = turn.view.getAsJsonArray("seats").get(seat).getAsJsonObject();
        for (JsonElement each : army.getAsJsonArray("front")) {
            JsonObject pile = each.getAsJsonObject();
            if (pile.get("pile").getAsInt() == number) return pile.getAsJsonArray("cards").size();
        }
        return 0;
    }

    /** Battle: attack where we have the most cards to spare, and add two together if we may. */
    static String bestAttack(Turn turn) {
        String best = null;
        int bestAdvantage = 0;
        for (String move : turn.legal) { // such as "attack 0 1 3 7+5"
            String[] words = move.split(" ");
            if (!words[0].equals("attack")) continue;
            int ours = pileSize(turn, turn.seat, Integer.parseInt(words[1]));
            int theirs = pileSize(turn, Integer.parseInt(words[2]), Integer.parseInt(words[3]));
            int advantage = ours - theirs + (move.contains("+") ? 1 : 0);
            if (best == null || advantage > bestAdvantage) {
                best = move;
                bestAdvantage = advantage;
            }
        }
        return best;
    }

    /** Durak: play the weakest card that we may. The hand is listed weakest first. */
    static String weakestCard(Turn turn) {
        for (JsonElement card : turn.view.getAsJsonArray("hand")) {
            for (String move : turn.legal) { // such as "beat 9S"
                if (move.endsWith(card.getAsString())) return move;
            }
        }
        return null;
    }

    /** Return one of turn.legal. What you print to System.err goes to your log. */
    static String choose(Turn turn) {
        String move = null;
        if (turn.game.equals("battle")) move = bestAttack(turn);
        if (turn.game.equals("durak")) move = weakestCard(turn);
        return move != null ? move : turn.legal.get(turn.random.nextInt(turn.legal.size()));
    }

    public static void main(String[] arguments) throws IOException {
        Referee.run(Main::choose);
    }
}
