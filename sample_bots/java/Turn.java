import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.Random;

/** One decision. Referee.java fills it in. */
public class Turn {
    /** Such as "battle". */
    public String game;
    public JsonObject options;
    /** Those from the command line, if any. */
    public JsonObject parameters = new JsonObject();
    /** Yours, from 0. */
    public int seat;
    public int players;
    /** The seats that win or lose together. */
    public int[][] teams;
    /** The position as you see it. The game's rules list its keys. */
    public JsonObject view;
    /** What was announced since your last turn. */
    public JsonArray events;
    /** The moves to choose from. */
    public List<String> legal;
    public Clock clock = new Clock();
    /** Seeded for each game, so a match can be repeated. */
    public Random random;
    /** Set it to see a short text beside this move in the replay. */
    public String note;

    public static class Clock {
        /** This move's allowance. */
        public double moveMs;
        /** What is left of the game's reserve, which pays for time over the allowance. */
        public double reserveMs;
    }
}
