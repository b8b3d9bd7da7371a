package io.github.concurrencylimiter.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import io.github.concurrencylimiter.docs.Page.Block;
import io.github.concurrencylimiter.docs.Page.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A page's Java as source files. Code stays on the line that it has in the page, so errors name the page's lines. */
final class Program {

    static final String PACKAGE = "example";

    private static final String IMPORT = "(?m)^ *(import [^;]+;)";
    private static final Pattern TEST = Pattern.compile("@(Parameterized)?Test\\b");
    private static final String GIVEN_IMPORT = "import static " + PACKAGE + ".Given.*;";
    private static final String CHECK_IMPORTS = "import static org.assertj.core.api.Assertions.*;"
            + "import static io.github.concurrencylimiter.fixtures.Eventually.eventually;"
            + "import static io.github.concurrencylimiter.docs.Checks.*;"
            + "import io.github.concurrencylimiter.*;"
            + "import io.github.concurrencylimiter.spring.LimiterRegistry;"
            + "import java.util.concurrent.*;";

    private final Map<String, String> sources = new LinkedHashMap<>();
    private final List<Block> looseMembers = new ArrayList<>();
    private final List<Block> givenMembers = new ArrayList<>();
    private final List<Block> statements = new ArrayList<>();
    private final String shownImports;
    private final String givenImports;

    private String application = "Application";

    Program(Page page) throws IOException {
        // Shown code gets no import from a comment, so that the page's own are enough for a reader.
        shownImports = String.join("", page.find(IMPORT, Kind.SHOWN)) + GIVEN_IMPORT;
        givenImports = shownImports + String.join("", page.find(IMPORT, Kind.GIVEN)) + CHECK_IMPORTS;
        for (Block block : page.replaceAll(IMPORT, "").blocksOf(Kind.SHOWN, Kind.GIVEN, Kind.CHECK)) {
            sort(block);
        }

        addFile("Given", givenImports + "class Given {", givenMembers, "}");
        if (!looseMembers.isEmpty()) {
            String bean = "@org.springframework.stereotype.Component class Examples {";
            addFile("Examples", shownImports + bean, looseMembers, "}");
        }
        addStatements("Statements", givenImports, statements);
        // Never run. It shows that the statements which the reader sees compile without the checks and their imports.
        List<Block> shown =
                statements.stream().filter(block -> block.kind() == Kind.SHOWN).toList();
        addStatements("ShownStatements", shownImports, shown);
        if (!sources.containsKey(application)) {
            String type = "@org.springframework.boot.autoconfigure.SpringBootApplication class Application {";
            addFile(application, type, List.of(), "}");
        }
    }

    private void sort(Block block) throws IOException {
        List<Declaration> declarations = Declaration.allIn(block);
        boolean given = block.kind() == Kind.GIVEN;
        if (given && declarations.isEmpty()) {
            // It holds only imports, or has an error for the compiler to report.
            givenMembers.add(block);
        } else if (block.kind() == Kind.CHECK
                || (!given && declarations.stream().allMatch(Declaration::couldBeStatement))) {
            statements.add(block);
        } else {
            declarations.forEach(declaration -> declare(declaration, given));
        }
    }

    private void declare(Declaration declaration, boolean given) {
        Block source = declaration.source();
        if (declaration.tree() instanceof ClassTree type) {
            String name = type.getSimpleName().toString();
            addFile(name, given ? givenImports : shownImports, List.of(source), "");
            if (source.text().contains("@SpringBootApplication")) {
                application = name;
            }
        } else if (given) {
            givenMembers.add(source.withText("static " + source.text().replaceFirst("^static ", "")));
        } else {
            looseMembers.add(source);
        }
    }

    private void addStatements(String type, String imports, List<Block> body) {
        addFile(type, imports + "public class " + type + " { public static void run() throws Throwable {", body, "}}");
    }

    private void addFile(String type, String opening, List<Block> body, String closing) {
        StringBuilder file = new StringBuilder("package " + PACKAGE + ";" + opening);
        for (Block block : body) {
            file.append("\n".repeat(block.line() - 1 - Page.lineBreaksIn(file.toString())));
            file.append(block.text());
        }
        assertThat(sources.put(type, file + closing))
                .as("an earlier type named %s", type)
                .isNull();
    }

    void compileInto(Path directory) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-parameters", "-encoding", "UTF-8"));
        arguments.addAll(List.of("-cp", System.getProperty("java.class.path"), "-d", directory.toString()));
        for (Map.Entry<String, String> source : sources.entrySet()) {
            arguments.add(Files.writeString(directory.resolve(source.getKey() + ".java"), source.getValue())
                    .toString());
        }
        var errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments.toArray(String[]::new));
        assertThat(status).as("javac said:%n%s", errors.toString(UTF_8)).isZero();
    }

    String applicationClass() {
        return PACKAGE + "." + application;
    }

    boolean hasStatements() {
        return statements.stream().anyMatch(block -> !block.text().isBlank());
    }

    List<String> testClasses() {
        return sources.keySet().stream()
                .filter(type -> TEST.matcher(sources.get(type)).find())
                .map(type -> PACKAGE + "." + type)
                .toList();
    }
}
