package io.github.concurrencylimiter.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualLinksTest {

    private static final Pattern LINK_WITHIN_PROJECT = Pattern.compile("]\\((?!https?:)([^)#\\s]*)(?:#([^)]+))?\\)");

    @Test
    void everyLinkLeadsToAFileAndHeadingThatExist() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Manual.pages()) {
            for (MatchResult link : LINK_WITHIN_PROJECT
                    .matcher(Files.readString(page))
                    .results()
                    .toList()) {
                Path file = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(file) || (anchor != null && !anchorsOf(file).contains(anchor))) {
                    broken.add(page + " " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void readmeLinksToEveryPage() throws IOException {
        String readme = Files.readString(Manual.README);

        assertThat(Manual.pages())
                .filteredOn(page -> page.getParent().equals(Manual.DOCS))
                .isNotEmpty()
                .allSatisfy(page -> assertThat(readme.contains("(docs/" + page.getFileName() + ")"))
                        .isTrue());
    }

    /** As GitHub makes them from the headings. */
    private static List<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }
}
