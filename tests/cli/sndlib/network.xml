<?xml version="1.0" encoding="ISO-8859-1"?>
<network xmlns="http://sndlib.zib.de/network" version="1.0">
 <meta>
  <granularity>15min</granularity>
  <time>20240501-1000</time>
  <unit>MBITPERSEC</unit>
 </meta>
 <networkStructure>
  <nodes coordinatesType="pixel">
   <node id="west"><coordinates><x>1</x><y>2</y></coordinates></node>
   <node id="east"/>
   <node id="idle"/>
  </nodes>
  <links>
   <link id="cable"><source>idle</source><target>west</target></link>
  </links>
 </networkStructure>
 <demands>
  <demand id="out">
   <source>west</source>
   <target>east</target>
   <demandValue> 0.8 </demandValue>
  </demand>
  <demand id="back">
   <source>east</source>
   <target>west</target>
   <routingUnit>2</routingUnit>
   <demandValue>0.04</demandValue>
  </demand>
 </demands>
</network>
