package io.github.concurrencylimiter.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.SynchronizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * On JDK 21 to 23, a virtual thread that blocks inside a monitor keeps its carrier, and a few of them freeze all others.
 * Even a line in the log may block, and no check can follow every call. So no module enters a monitor at all.
 */
class NoMonitorsTest {

    @Test
    void noModuleEntersAMonitor() throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            for (Path main : modules.map(module -> module.resolve("src/main/java"))
                    .filter(Files::exists)
                    .toList()) {
                try (Stream<Path> files = Files.walk(main)) {
                    files.filter(file -> file.toString().endsWith(".java")).forEach(sources::add);
                }
            }
        }

        assertThat(sources).map(file -> file.getName(1).toString()).contains("limiter-core", "limiter-redis");
        assertThat(monitorsIn(sources)).as("places that need a ReentrantLock").isEmpty();
    }

    @Test
    void methodsAndBlocksAreFoundAndCommentsAreNot(@TempDir Path directory) throws IOException {
        Path source = Files.writeString(directory.resolve("Pinning.java"), """
                class Pinning { // synchronized
                    synchronized void method() {}
                    Runnable block = () -> { synchronized (this) {} };
                }""");

        assertThat(monitorsIn(List.of(source))).containsExactly(source + ":2", source + ":3");
    }

    private static List<String> monitorsIn(List<Path> sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        List<String> places = new ArrayList<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                new TreeScanner<Void, Void>() {
                    @Override
                    public Void scan(Tree tree, Void unused) {
                        if (tree instanceof SynchronizedTree
                                || (tree instanceof ModifiersTree modifiers
                                        && modifiers.getFlags().contains(Modifier.SYNCHRONIZED))) {
                            long start =
                                    Trees.instance(task).getSourcePositions().getStartPosition(unit, tree);
                            places.add(unit.getSourceFile().getName() + ":"
                                    + unit.getLineMap().getLineNumber(start));
                        }
                        return super.scan(tree, null);
                    }
                }.scan(unit, null);
            }
        }
        return places;
    }
}
