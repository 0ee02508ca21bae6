// Counts pairs of words and ranks them.
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

public class Words {
  public static void main(String[] arguments) throws Exception {
    String[] words = Files.readString(Path.of(arguments[0])).split("\\s+");
    var pairs = new HashMap<String, Integer>();
    for (int i = 1; i < words.length; i++)
      pairs.merge(words[i - 1] + " " + words[i], 1, Integer::sum);
    System.out.println(pairs.size());
    pairs.entrySet().stream()
        .filter(entry -> entry.getValue() > 1)
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed()
            .thenComparing(Map.Entry.comparingByKey()))
        .limit(10)
        .forEach(System.out::println);
  }
}
