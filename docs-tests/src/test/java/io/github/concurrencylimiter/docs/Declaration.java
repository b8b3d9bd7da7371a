package io.github.concurrencylimiter.docs;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import io.github.concurrencylimiter.docs.Page.Block;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** One type, method or field of a block, as javac's own parser finds it. */
record Declaration(Tree tree, Block source) {

    private static final String OPENING = "class Block {";

    /** Empty if the block could not be the body of a class. */
    static List<Declaration> allIn(Block block) throws IOException {
        var file = new SimpleJavaFileObject(URI.create("string:///Block.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public String getCharContent(boolean ignoreEncodingErrors) {
                return OPENING + block.text() + "}";
            }
        };
        var errors = new DiagnosticCollector<JavaFileObject>();
        var javac =
                (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, errors, null, null, List.of(file));
        CompilationUnitTree unit = javac.parse().iterator().next();
        if (!errors.getDiagnostics().isEmpty()) {
            return List.of();
        }
        SourcePositions positions = Trees.instance(javac).getSourcePositions();
        ClassTree wrapper = (ClassTree) unit.getTypeDecls().get(0);
        return wrapper.getMembers().stream()
                .map(member -> new Declaration(
                        member,
                        block.part(
                                (int) positions.getStartPosition(unit, member) - OPENING.length(),
                                (int) positions.getEndPosition(unit, member) - OPENING.length())))
                .toList();
    }

    /** {@code int limit = 8;} parses as a field, but may as well be a statement. */
    boolean couldBeStatement() {
        return tree instanceof VariableTree variable
                && variable.getModifiers().getAnnotations().isEmpty();
    }
}
