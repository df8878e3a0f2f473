"""The least that plays in each language, with no library. Each takes the first legal move."""

from tests.support import bots

PYTHON = bots.source()
KIT = """\
from referee.kit import run

def choose(turn):
    return turn.legal[0]

if __name__ == "__main__":
    run(choose)
"""
C = r"""
#include <stdio.h>
#include <string.h>
static char line[1 << 20];
int main(void) {
    while (fgets(line, sizeof line, stdin)) {
        char *legal = strstr(line, "\"legal\":[\"");
        if (strstr(line, "\"hello\"")) puts("{\"ready\": true}");
        else if (legal) printf("{\"move\": \"%s\"}\n", strtok(legal + 10, "\""));
        fflush(stdout);
    }
}
"""
RUST = r"""
fn main() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if line.contains("\"hello\"") {
            println!("{{\"ready\": true}}");
        } else if let Some((_, legal)) = line.split_once("\"legal\":[\"") {
            println!("{{\"move\": \"{}\"}}", legal.split('"').next().unwrap());
        }
    }
}
"""
GO = r"""package main
import ("encoding/json"; "fmt"; "os")
func main() {
    for input := json.NewDecoder(os.Stdin); ; {
        var message struct { Type string; Legal []string }
        if input.Decode(&message) != nil { return }
        if message.Type == "hello" { fmt.Println(`{"ready": true}`) }
        if message.Type == "turn" { fmt.Printf("{\"move\": %q}\n", message.Legal[0]) }
    }
}
"""
JAVA = r"""
public class Main {
    public static void main(String[] arguments) throws Exception {
        /* first */
        for (var input = new java.util.Scanner(System.in); input.hasNextLine(); ) {
            String line = input.nextLine();
            String[] parts = line.split("\"legal\":\\[\"");
            if (line.contains("\"hello\"")) System.out.println("{\"ready\": true}");
            else if (parts.length > 1)
                System.out.println("{\"move\": \"" + parts[1].split("\"")[0] + "\"}");
        }
    }
}
"""
JAVASCRIPT = """
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { type, legal } = JSON.parse(line);
  if (type === "hello") console.log('{"ready": true}');
  if (type === "turn") console.log(JSON.stringify({ move: legal[0] }));
});
"""
CARGO = '[package]\nname = "player"\nversion = "0.1.0"\nedition = "2021"\n'
