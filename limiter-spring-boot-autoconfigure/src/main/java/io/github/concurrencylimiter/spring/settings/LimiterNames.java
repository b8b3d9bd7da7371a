package io.github.concurrencylimiter.spring.settings;

import io.github.concurrencylimiter.spi.PermitStore;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** How names compare. */
public final class LimiterNames {

    private static final Pattern PUNCTUATION = Pattern.compile("[^\\p{L}\\p{N}]");

    private LimiterNames() {}

    /** The form in which two spellings of one name are equal: lower case, without {@code -} and {@code _}. */
    public static String canonical(String name) {
        return PermitStore.canonicalName(name);
    }

    /** A name as part of a setting's key, where a dot needs brackets. */
    public static String asKey(String name) {
        return name.contains(".") ? "[" + name + "]" : name;
    }

    /** The name that is meant by one in a variable's name or a URL, which cannot hold every character. */
    public static Optional<String> meantBy(String typed, Collection<String> names) {
        if (names.contains(typed)) {
            return Optional.of(typed);
        }
        String letters = withoutPunctuation(typed);
        List<String> alike = names.stream()
                .filter(name -> withoutPunctuation(name).equals(letters))
                .toList();
        return alike.stream()
                .filter(name -> alike.size() == 1 || canonical(name).equals(canonical(typed)))
                .findFirst();
    }

    /** Only the letters and digits of a name, in lower case. */
    static String withoutPunctuation(String name) {
        return PUNCTUATION.matcher(canonical(name)).replaceAll("");
    }

    /** The candidate of which the name is most likely a misspelling, if any is close enough. */
    public static Optional<String> nearest(String name, Collection<String> candidates) {
        String typed = canonical(name);
        int tolerance = Math.min(3, Math.max(1, typed.length() / 3));
        return candidates.stream()
                .filter(candidate -> Math.abs(canonical(candidate).length() - typed.length()) <= tolerance)
                .filter(candidate -> distance(typed, canonical(candidate)) <= tolerance)
                .min(Comparator.comparingInt(candidate -> distance(typed, canonical(candidate))));
    }

    /** The failure for two limiters or executors of one name. */
    public static LimiterSetupException nameTaken(String name, String first, String second) {
        return new LimiterSetupException(
                "The name '" + name + "' is taken by both " + first + " and " + second + ".",
                "Rename or remove one. Limiters and executors share one space of names, in which letter case, '-' and"
                        + " '_' make no difference.");
    }

    /** How many letters must be added, dropped, changed or swapped with a neighbour to turn one into the other. */
    private static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int changed = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(changed, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
