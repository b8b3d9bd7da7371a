package io.github.concurrencylimiter.docs;

import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The code of one Markdown page: its fenced blocks, and the comments that CONTRIBUTING.md describes. */
record Page(List<Block> blocks) {

    enum Kind {
        /** Java that the reader sees. */
        SHOWN,
        /** Declarations that the shown Java needs. */
        GIVEN,
        /** Statements that use the examples, and assert what they do. */
        CHECK,
        /** YAML for the page's application. */
        SETTINGS
    }

    /** Text that starts on this line of the page. */
    record Block(Kind kind, int line, String text) {

        Block part(int start, int end) {
            return new Block(kind, line + lineBreaksIn(text.substring(0, start)), text.substring(start, end));
        }

        Block withText(String other) {
            return new Block(kind, line, other);
        }
    }

    private static final Pattern BLOCK = Pattern.compile(
            "(?ms)^ *(```java|```yaml|<!-- applied -->\\s+```yaml|<!-- given|<!-- check|<!-- settings) *\\n"
                    + "(.*?)^ *(?:```|-->) *$");

    static Page parse(String markdown) {
        int firstYaml = markdown.indexOf("```yaml");
        return new Page(BLOCK.matcher(markdown)
                .results()
                .filter(block -> !block.group(1).equals("```yaml") || block.start(1) == firstYaml)
                .map(block -> new Block(
                        kindOf(block), 1 + lineBreaksIn(markdown.substring(0, block.start(2))), block.group(2)))
                .toList());
    }

    private static Kind kindOf(MatchResult block) {
        return switch (block.group(1)) {
            case "```java" -> Kind.SHOWN;
            case "<!-- given" -> Kind.GIVEN;
            case "<!-- check" -> Kind.CHECK;
            default -> Kind.SETTINGS;
        };
    }

    static int lineBreaksIn(String text) {
        return (int) text.chars().filter(character -> character == '\n').count();
    }

    List<Block> blocksOf(Kind... kinds) {
        return blocks.stream()
                .filter(block -> Arrays.asList(kinds).contains(block.kind()))
                .toList();
    }

    /** The first group of each match in the blocks of these kinds. */
    List<String> find(String regex, Kind... kinds) {
        Pattern pattern = Pattern.compile(regex);
        return blocksOf(kinds).stream()
                .flatMap(block -> pattern.matcher(block.text()).results())
                .map(match -> match.group(1))
                .toList();
    }

    boolean mentions(String regex) {
        return !find("(" + regex + ")", Kind.values()).isEmpty();
    }

    Page replaceAll(String regex, String replacement) {
        return new Page(blocks.stream()
                .map(block -> block.withText(block.text().replaceAll(regex, replacement)))
                .toList());
    }
}
