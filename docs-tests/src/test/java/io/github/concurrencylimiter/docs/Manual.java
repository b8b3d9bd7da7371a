package io.github.concurrencylimiter.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The Markdown pages of the project. */
final class Manual {

    static final Path README = Path.of("../README.md");
    static final Path DOCS = Path.of("../docs");

    private Manual() {}

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(DOCS)) {
            return Stream.concat(
                            Stream.of("README", "CHANGELOG", "CONTRIBUTING", "benchmarks/README", "sample-app/README")
                                    .map(name -> Path.of("..", name + ".md")),
                            docs.filter(file -> file.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }
}
