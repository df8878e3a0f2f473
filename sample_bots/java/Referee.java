import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Talks to the referee, one JSON message a line. You need not change this file. */
public class Referee {
    private static final Gson GSON = new Gson();

    /** Plays until the match is over. */
    public static void run(Function<Turn, String> choose) throws IOException {
        BufferedReader messages = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintWriter replies = new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true);
        Turn turn = new Turn();
        for (String line; (line = messages.readLine()) != null; ) {
            JsonObject message = GSON.fromJson(line, JsonObject.class);
            String type = message.get("type").getAsString();
            if (type.equals("hello")) {
                turn.game = message.get("game").getAsString();
                turn.options = message.getAsJsonObject("options");
                if (message.has("parameters")) {
                    turn.parameters = message.getAsJsonObject("parameters");
                }
                replies.println("{\"ready\": true}");
            } else if (type.equals("start")) {
                readStart(message, turn);
            } else if (type.equals("turn")) {
                readTurn(message, turn);
                JsonObject reply = new JsonObject();
                reply.addProperty("move", choose.apply(turn));
                reply.addProperty("note", turn.note);
                replies.println(reply);
            }
        }
    }

    private static void readStart(JsonObject message, Turn turn) {
        turn.seat = message.get("seat").getAsInt();
        turn.players = message.get("players").getAsInt();
        turn.random = new Random(message.get("seed").getAsLong());
        turn.teams = GSON.fromJson(message.get("teams"), int[][].class);
        if (turn.teams == null) { // each seat plays alone
            turn.teams = new int[turn.players][];
            for (int seat = 0; seat < turn.players; seat++) turn.teams[seat] = new int[] {seat};
        }
    }

    private static void readTurn(JsonObject message, Turn turn) {
        turn.view = message.getAsJsonObject("view");
        turn.events = message.getAsJsonArray("events");
        turn.legal = List.of(GSON.fromJson(message.get("legal"), String[].class));
        turn.clock.moveMs = message.getAsJsonObject("clock").get("move_ms").getAsDouble();
        turn.clock.reserveMs = message.getAsJsonObject("clock").get("reserve_ms").getAsDouble();
        turn.note = null;
    }
}
