package io.github.concurrencylimiter.spring.method.check.bytecode;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.ClassPathResource;

/** The calls that methods make, read from their class files. A class whose file cannot be read has no methods here. */
public final class Bytecode {

    /**
     * One call, or one lambda or method reference that is made.
     *
     * @param owner the internal name of the class that the instruction names
     * @param signature the method's name and descriptor
     * @param virtual whether the receiver's class chooses the method
     * @param deferred whether it is a lambda or a method reference
     * @param sources where each slot of the arguments came from, the receiver first, as {@link CallFinder} names them
     */
    public record Call(String owner, String signature, boolean virtual, boolean deferred, List<Integer> sources) {}

    /** The source of the instance that encloses an inner class. */
    public static final int ENCLOSING = -2;

    private static final Log LOG = LogFactory.getLog(Bytecode.class);

    private final Map<String, Map<String, List<Call>>> classes = new HashMap<>();
    private final @Nullable ClassLoader loader;

    Bytecode(@Nullable ClassLoader loader) {
        this.loader = loader;
    }

    public static String signatureOf(Method method) {
        return method.getName() + Type.getMethodDescriptor(method);
    }

    /** The calls of each method of a class, by the method's signature. */
    Map<String, List<Call>> methodsOf(String internalName) {
        return classes.computeIfAbsent(internalName, this::read);
    }

    private Map<String, List<Call>> read(String internalName) {
        Map<String, List<Call>> methods = new LinkedHashMap<>();
        ClassVisitor visitor = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String descriptor, String generics, String[] exceptions) {
                List<Call> calls = new ArrayList<>();
                methods.put(name + descriptor, calls);
                return new CallFinder(calls::add);
            }
        };
        try (InputStream file = new ClassPathResource(internalName + ".class", loader).getInputStream()) {
            new ClassReader(file).accept(visitor, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return methods;
        } catch (IOException | RuntimeException failure) {
            // A class may be generated, or newer than Spring's reader. Neither is a reason not to start.
            LOG.debug("Cannot look for calls of a bean to itself in " + internalName, failure);
            return Map.of();
        }
    }
}
